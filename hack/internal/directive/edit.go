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

// Apply returns the file with a version of client-go replaced by dir.
//
// A directive that the tool adds names that version, so that a bump builds with
// the new release and not with an old copy under a new number. If a directive of
// the user's applies to the version, that one is rewritten where it stands and
// kept in the comment. Its left side stays, so a bump changes as much or as
// little as it would have.
func (f *File) Apply(version, dir string, record Record) (*File, error) {
	f, err := f.restore(slices.DeleteFunc(slices.Clone(f.lines), line.added))
	if err != nil {
		return nil, err
	}
	added := slices.DeleteFunc(slices.Clone(f.lines), func(l line) bool { return !l.added() })
	users := lineFor(slices.DeleteFunc(slices.Clone(f.lines), line.added), version)
	write := func(old string, c comment) string {
		return fmt.Sprintf("%s => %s %s", strings.TrimSpace(release.ClientGo+" "+old), f.folderToken(dir), c)
	}
	switch {
	case len(added) > 1 || (len(added) == 1 && users != nil):
		if f, err = f.restore(added[len(added)-1:]); err != nil {
			return nil, err
		}
		return f.Apply(version, dir, record)
	case users != nil:
		return f.rewrite(*users, write(users.old.Version, comment{Record: record, was: f.usersText(*users)}))
	case len(added) == 1:
		return f.rewrite(added[0], write(version, comment{Record: record, noEOL: added[0].comment.noEOL}))
	}
	return f.appendLine("replace " + write(version, comment{Record: record, noEOL: f.lacksEOL()}))
}

// Restore returns the file as it would be had there been no swap.
func (f *File) Restore() (*File, error) { return f.restore(slices.Concat(f.lines, f.ignores)) }

// restore gives the user's text back to some lines, and removes those that had none.
func (f *File) restore(lines []line) (*File, error) {
	slices.SortFunc(lines, func(a, b line) int { return b.start - a.start })
	text := f.Text
	for _, l := range lines {
		if users := f.usersText(l); users != "" {
			text = slices.Concat(text[:l.start], []byte(users), text[l.end:])
		} else {
			text = removeLine(text, l)
		}
	}
	return parse(f.Path, text, f.work)
}

func (f *File) rewrite(l line, text string) (*File, error) {
	return parse(f.Path, slices.Concat(f.Text[:l.start], []byte(text), f.Text[l.end:]), f.work)
}

func (f *File) lacksEOL() bool { return !bytes.HasSuffix(f.Text, []byte("\n")) }

// appendLine adds a blank line and then a directive.
func (f *File) appendLine(directive string) (*File, error) {
	eol, text := lastLineEnd(f.Text), slices.Clone(f.Text)
	if f.lacksEOL() {
		text = append(text, eol...)
	}
	return parse(f.Path, append(text, eol+directive+eol...), f.work)
}

func (f *File) folderToken(dir string) string {
	if rel, err := filepath.Rel(f.Dir(), dir); err == nil {
		dir = rel
	}
	return folderToken(dir, filepath.Separator)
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

// removeLine takes out a line that the tool added, and the spacing added with it.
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
