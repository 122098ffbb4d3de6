package compose

import (
	"fmt"
	"go/format"
	"io/fs"
	"path"
	"strings"

	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

// The interface sets.
const (
	Extended = "extended"
	Upstream = "upstream"
)

const (
	ownModule   = "example.com/reinform"
	upstreamTag = "reinform_upstream_interfaces"
)

// layout says where in client-go each of our top folders goes.
var layout = map[string]string{
	"cache":     "tools/cache",
	"pager":     "tools/pager",
	"reflector": "tools/cache/reflector",
	"listwatch": "tools/cache/listwatch",
	"internal":  "tools/cache/internal",
}

// Runtime returns our packages as they are written into one release of
// client-go, with one interface set.
func Runtime(sources fs.FS, target release.Release, interfaces string) (tree.Tree, error) {
	tags := map[string]bool{upstreamTag: interfaces == Upstream}
	for _, r := range release.Supported {
		tags[r.Tag] = r == target
	}
	var moves []string
	for from, to := range layout {
		moves = append(moves, ownModule+"/"+from, release.ClientGo+"/"+to)
	}
	rename := strings.NewReplacer(moves...)

	files := tree.Tree{}
	err := fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path.Base(name) == "testdata":
			return fs.SkipDir
		case entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		data, err := fs.ReadFile(sources, name)
		if err != nil {
			return err
		}
		text, applies, err := resolveTags(strings.ReplaceAll(string(data), "\r\n", "\n"), tags)
		if err == nil && applies {
			top, rest, _ := strings.Cut(name, "/")
			files[path.Join(layout[top], rest)], err = format.Source([]byte(rename.Replace(text)))
		}
		if err != nil {
			return fmt.Errorf("embedded source %s: %w", name, err)
		}
		return nil
	})
	return files, err
}
