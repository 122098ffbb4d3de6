package directive

import (
	"regexp"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

const ignoreComment = "// reinform/2"

var ignoreMarker = regexp.MustCompile(`^//\s*reinform/2( noeol)?$`)

func (f *File) readIgnores(ignores []*modfile.Ignore) {
	for _, ignore := range ignores {
		l, rest := f.locate(ignore.Syntax)
		if match := ignoreMarker.FindStringSubmatch(rest); match != nil {
			l.new, l.comment = module.Version{Path: ignore.Path}, &comment{noEOL: match[1] != ""}
			f.ignores = append(f.ignores, l)
		}
	}
}

// Hide returns a go.mod with an ignore directive for a folder of its module.
func (f *File) Hide(dir string) (*File, error) {
	if len(f.hiding(dir)) > 0 {
		return f, nil
	}
	directive := "ignore " + f.folderToken(dir) + " " + ignoreComment
	if f.lacksEOL() {
		directive += " noeol"
	}
	return f.appendLine(directive)
}

// Unhide takes back [File.Hide].
func (f *File) Unhide(dir string) (*File, error) {
	if lines := f.hiding(dir); len(lines) > 0 {
		return f.restore(lines)
	}
	return f, nil
}

func (f *File) hiding(dir string) []line {
	return slices.DeleteFunc(slices.Clone(f.ignores), func(l line) bool { return f.Abs(l.new.Path) != dir })
}
