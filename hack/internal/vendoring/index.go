package vendoring

import (
	"path"
	"strings"

	"example.com/reinform/hack/internal/release"
)

// index is the content of vendor/modules.txt.
type index struct {
	// headers has each module's "# path version => replacement" line.
	headers map[string]string
	// used has the modules that provide a package.
	used     map[string]bool
	packages map[string]bool
}

func parseIndex(text []byte) index {
	x := index{headers: map[string]string{}, used: map[string]bool{}, packages: map[string]bool{}}
	var mod string
	for line := range strings.Lines(string(text)) {
		switch fields := strings.Fields(line); {
		case len(fields) > 1 && fields[0] == "#":
			mod = fields[1]
			if x.headers[mod] == "" {
				x.headers[mod] = strings.Join(fields, " ")
			}
		case len(fields) == 1:
			x.used[mod], x.packages[fields[0]] = true, true
		}
	}
	return x
}

func (x index) replacesClientGo() bool { return strings.Contains(x.headers[release.ClientGo], " => ") }

// owner returns the module that a vendored file belongs to, or "".
func (x index) owner(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if x.used[dir] {
			return dir
		}
	}
	return ""
}

// onlyFor reports whether a folder was vendored for packages, in it or below
// it, of which next has none left, or is itself a package that next drops.
func (x index) onlyFor(dir string, next index) bool {
	if x.packages[dir] {
		return !next.packages[dir]
	}
	return x.hasBelow(dir) && !next.hasBelow(dir)
}

func (x index) hasBelow(dir string) bool {
	for pkg := range x.packages {
		if strings.HasPrefix(pkg, dir+"/") {
			return true
		}
	}
	return false
}
