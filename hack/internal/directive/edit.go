package directive

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"example.com/reinform/hack/internal/release"
)

// Apply returns the file with every version of client-go replaced by dir. The
// user's own directives are rewritten where they stand, and kept in the comment.
func (f *File) Apply(dir string, record Record) (*File, error) {
	if rel, err := filepath.Rel(f.Dir(), dir); err == nil {
		dir = rel
	}
	target := folderToken(dir, filepath.Separator)
	if len(f.lines) == 0 {
		eol := lastLineEnd(f.Text)
		c := comment{Record: record, noEOL: !bytes.HasSuffix(f.Text, []byte("\n"))}
		text := slices.Clone(f.Text)
		if c.noEOL {
			text = append(text, eol...)
		}
		return parse(f.Path, fmt.Appendf(text, "%sreplace %s => %s %s%s", eol, release.ClientGo, target, c, eol), f.work)
	}

	// Without a line for all versions, a bump would silently end the swap.
	hasWildcard := slices.ContainsFunc(f.lines, func(l line) bool { return l.old.Version == "" })
	text := f.Text
	for i, l := range slices.Backward(f.lines) {
		c := comment{was: f.usersText(l)}
		if l.ours() {
			c = *l.comment
		}
		c.Record = record
		old := release.ClientGo
		if l.old.Version != "" && (hasWildcard || i > 0) {
			old += " " + l.old.Version
		}
		text = slices.Concat(text[:l.start], fmt.Appendf(nil, "%s => %s %s", old, target, c), text[l.end:])
	}
	return parse(f.Path, text, f.work)
}

// Restore returns the file as it would be had there been no swap.
func (f *File) Restore() (*File, error) {
	text := f.Text
	for _, l := range slices.Backward(f.lines) {
		if users := f.usersText(l); users != "" {
			text = slices.Concat(text[:l.start], []byte(users), text[l.end:])
		} else {
			text = removeLine(text, l)
		}
	}
	return parse(f.Path, text, f.work)
}

// usersText returns what the user wrote on a line, or "" if the tool added it.
func (f *File) usersText(l line) string {
	switch {
	case l.ours():
		return l.comment.was
	case l.comment != nil:
		return string(f.Text[l.start:l.codeEnd])
	}
	return string(f.Text[l.start:l.end])
}

// removeLine takes out a line that Apply added, and the spacing added with it.
func removeLine(text []byte, l line) []byte {
	before := text[:bytes.LastIndexByte(text[:l.start], '\n')+1]
	_, after, _ := bytes.Cut(text[l.end:], []byte("\n"))
	if l.inBlock {
		return slices.Concat(before, after)
	}
	if shorter := trimLineEnd(before); bytes.HasSuffix(shorter, []byte("\n")) {
		before = shorter
	}
	if l.comment.noEOL && len(after) == 0 {
		before = trimLineEnd(before)
	}
	return slices.Concat(before, after)
}

func trimLineEnd(text []byte) []byte { return bytes.TrimSuffix(text, []byte(lastLineEnd(text))) }

func lastLineEnd(text []byte) string {
	i := bytes.LastIndexByte(text, '\n')
	if (i > 0 && text[i-1] == '\r') || bytes.HasSuffix(text, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

// folderToken spells a folder so that the go command reads it as one on every
// system: with forward slashes, a leading dot if it is relative, and quotes if
// it needs them.
func folderToken(path string, separator rune) string {
	path = strings.ReplaceAll(path, string(separator), "/")
	if !modfile.IsDirectoryPath(path) {
		path = "./" + path
	}
	return modfile.AutoQuote(path)
}
