package compose

import (
	"path"
	"regexp"
	"strings"

	"example.com/reinform/hack/internal/release"
)

const ownModule = "example.com/reinform"

// layout says where in client-go each of our folders goes, with all below it.
// The longest entry that matches decides.
var layout = map[string]string{
	"cache":     "tools/cache",
	"pager":     "tools/pager",
	"reflector": "tools/cache/reflector",
	"listwatch": "tools/cache/listwatch",
	"internal":  "tools/cache/internal",
	// Only tests import this.
	"internal/fakeserver": "",
	// Packages outside tools/cache import these: rest, and tools/pager.
	"internal/decode": "internal/reinform/decode",
	"internal/compat": "internal/reinform/compat",
}

// place returns where a file or folder of ours lies in a composed module, or ""
// if it is no part of the runtime.
func place(name string) string {
	for dir := name; dir != "." && dir != "/"; dir = path.Dir(dir) {
		if to, listed := layout[dir]; listed && to == "" {
			return ""
		} else if listed {
			return to + strings.TrimPrefix(name, dir)
		}
	}
	return ""
}

var ownImportPath = regexp.MustCompile(regexp.QuoteMeta(ownModule) + `(/\w+)+`)

// renameImports gives each of our packages that text names its path in client-go.
func renameImports(text string) string {
	return ownImportPath.ReplaceAllStringFunc(text, func(importPath string) string {
		if to := place(strings.TrimPrefix(importPath, ownModule+"/")); to != "" {
			return release.ClientGo + "/" + to
		}
		return importPath
	})
}
