package project

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// A user that is wrongly taken for findable is recorded nowhere, and undo then removes its copy.
func TestFindableAgreesWithUsers(t *testing.T) {
	for name, want := range map[string]bool{
		"go.mod":                true,
		"go.work":               true,
		"cmd/_old/go.mod":       true,
		".tools/go.mod":         false,
		".github/tools/go.mod":  false,
		"web/vendor/lib/go.mod": false,
		"api@v2/go.mod":         false,
		"dev.work":              false,
	} {
		top := filepath.Join(t.TempDir(), "repository")
		dir, path := filepath.Join(top, "third_party", "client-go"), filepath.Join(top, name)
		for _, folder := range []string{dir, filepath.Join(top, ".git"), filepath.Dir(path)} {
			if err := os.MkdirAll(folder, 0o777); err != nil {
				t.Fatal(err)
			}
		}
		text := "replace k8s.io/client-go => " + filepath.ToSlash(dir) + "\n"
		if filepath.Base(name) == "go.mod" {
			text = "module example.com/user\n" + text
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if findable, found := Findable(dir, path), slices.Contains(Users(dir, nil, nil), path); findable != want || found != want {
			t.Errorf("%s: findable is %v and found is %v, want %v", name, findable, found, want)
		}
		if !slices.Contains(Users(dir, []string{path}, nil), path) {
			t.Errorf("%s is not found even when it is recorded", name)
		}
	}
}
