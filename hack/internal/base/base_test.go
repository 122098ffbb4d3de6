package base

import (
	"strings"
	"testing"

	"golang.org/x/mod/module"

	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/tree"
)

func TestReleaseOfAChangedFork(t *testing.T) {
	for _, c := range []struct{ apimachinery, required, want string }{
		{"v0.36.2", "v0.37.0", "v0.36"},
		{"v0.0.0", "v0.38.0", "v0.38"},
		{"v0.0.0", "v1.36.1-k3s1", "v0.36"},
		{"v0.34.0", "v0.37.0", "client-go v0.34 is not supported"},
		{"v0.0.0", "v11.0.0+incompatible", "cannot tell which release"},
	} {
		dir := t.TempDir()
		if err := tree.Update(dir, nil, tree.Tree{
			"go.mod":               []byte("module k8s.io/client-go\nrequire k8s.io/apimachinery " + c.apimachinery),
			"tools/cache/store.go": []byte("package cache"),
		}); err != nil {
			t.Fatal(err)
		}
		b, err := Load(t.Context(), module.Version{Path: dir}, c.required, gocmd.Borrowed{})
		if err == nil && b.Release.Name != c.want {
			t.Errorf("%+v: got %s", c, b.Release.Name)
		}
		if err != nil && (strings.HasPrefix(c.want, "v0") || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestUpstreamVersionOfAFork(t *testing.T) {
	for _, c := range []struct{ fork, apimachinery, want string }{
		{"v1.37.4-k3s1", "v0.37.9", "v0.37.4"},
		{"v0.0.0-20260101000000-abcdefabcdef", "v0.37.2", "v0.37.2"},
		{"v0.37.5-0.20260101000000-abcdefabcdef", "v0.0.0", "v0.37.4"},
		{"", "v0.38.1", "v0.37.0"},
	} {
		goMod := &directive.File{Require: []module.Version{{Path: "k8s.io/apimachinery", Version: c.apimachinery}}}
		if got := UpstreamVersion(c.fork, goMod, "v0.37"); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
