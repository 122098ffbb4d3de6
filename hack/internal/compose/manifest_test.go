package compose

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"example.com/reinform/hack/internal/tree"
)

const (
	formatOne = `{"format": 1, "base": "k8s.io/client-go@v0.37.4", "sum": "h1:a=", "release": "v0.37", "interfaces": "upstream", "runtime": "00", "files": {"a/b.go": "01"}}`
	formatTwo = `{"format": 2, "base": "k8s.io/client-go@v0.37.4", "release": "v0.37", "interfaces": "extended", "decoder": "stock", "patched": false, "keepTests": true, "users": ["../../go.mod"], "runtime": "00", "files": {}}`
)

func TestManifestFormats(t *testing.T) {
	one, err := ParseManifest([]byte(formatOne))
	if err != nil || one.Interfaces != Upstream || one.Decoder != Fast || one.Patched || one.Files["a/b.go"] != "01" {
		t.Errorf("format 1 gives %+v, %v", one, err)
	}
	two, err := ParseManifest([]byte(formatTwo))
	if err != nil || two.Decoder != Stock || !two.KeepTests || len(two.Users) != 1 {
		t.Errorf("format 2 gives %+v, %v", two, err)
	}
	for _, name := range []string{"../../notes.txt", "/notes.txt", "a/../../b", ".git/config", ".", ""} {
		if _, err := ParseManifest([]byte(strings.Replace(formatOne, "a/b.go", name, 1))); err == nil {
			t.Errorf("the file %q was accepted", name)
		}
	}
}

func FuzzManifest(f *testing.F) {
	for _, seed := range []string{formatOne, formatTwo, strings.Replace(formatOne, "a/b.go", "../../notes.txt", 1), `{"format": 3, "files": 7}`, "null"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ParseManifest(data)
		if err != nil {
			return
		}
		dir := filepath.FromSlash("/project/copy")
		for _, name := range (&Copy{Manifest: m}).Edited() {
			if path := filepath.Join(dir, name); path == dir || !tree.Within(dir, path) {
				t.Errorf("%q leads to %s", name, path)
			}
		}
		if again, err := ParseManifest(m.Bytes()); err != nil || !bytes.Equal(again.Bytes(), m.Bytes()) {
			t.Errorf("%s was read back as %+v, %v", m.Bytes(), again, err)
		}
	})
}
