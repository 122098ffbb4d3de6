package base

import (
	"strings"
	"testing"

	"golang.org/x/mod/module"

	"example.com/reinform/hack/internal/tree"
)

func TestReleaseOfAChangedFork(t *testing.T) {
	for _, c := range []struct{ apimachinery, required, want string }{
		{"v0.36.2", "v0.37.0", "v0.36"},
		{"v0.0.0", "v0.38.0", "v0.38"},
		{"v0.0.0", "v1.36.1-k3s1", "v0.36"},
		{"v0.35.0", "v0.37.0", "client-go v0.35 is not supported"},
		{"v0.0.0", "v11.0.0+incompatible", "cannot tell which release"},
	} {
		dir := t.TempDir()
		if err := tree.Update(dir, nil, tree.Tree{
			"go.mod":               []byte("module k8s.io/client-go\nrequire k8s.io/apimachinery " + c.apimachinery),
			"tools/cache/store.go": []byte("package cache"),
		}); err != nil {
			t.Fatal(err)
		}
		b, err := Load(t.Context(), module.Version{Path: dir}, c.required, nil)
		if err == nil && b.Release.Name != c.want {
			t.Errorf("%+v: got %s", c, b.Release.Name)
		}
		if err != nil && (strings.HasPrefix(c.want, "v0") || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
