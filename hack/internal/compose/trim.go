package compose

import (
	"bytes"
	"maps"
	"path"
	"strings"

	"example.com/reinform/hack/internal/tree"
)

// dropTests removes tests, testdata and examples, apart from files that the
// remaining code embeds.
func dropTests(files tree.Tree) {
	embedded := map[string]bool{}
	for name := range files {
		if strings.HasSuffix(name, ".go") && !onlyForTests(name) {
			for _, other := range embeddedBy(files, name) {
				embedded[other] = true
			}
		}
	}
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return onlyForTests(name) && !embedded[name] })
}

func onlyForTests(name string) bool {
	return strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "examples/") || strings.Contains("/"+name, "/testdata/")
}

// embeddedBy lists the files that a Go file embeds.
func embeddedBy(files tree.Tree, goFile string) []string {
	if !bytes.Contains(files[goFile], []byte("//go:embed")) {
		return nil
	}
	var names []string
	for _, pattern := range embedPatterns(files[goFile]) {
		pattern = path.Join(path.Dir(goFile), pattern)
		for name := range files {
			// A pattern may name a folder.
			for at := name; at != "."; at = path.Dir(at) {
				if matched, _ := path.Match(pattern, at); matched {
					names = append(names, name)
					break
				}
			}
		}
	}
	return names
}
