// Package directive adds the swap's replace directive to the text of a go.mod
// or go.work, and takes it out again. It changes no byte outside the lines that
// replace client-go or hide its copy.
//
// All that the swap must remember is in a comment at the end of the directive,
// so one write changes both, and the record goes wherever go.mod goes. The
// comment is a stored format: docs/swap-formats.md defines it, and every
// later release must read what an earlier one wrote.
package directive

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"example.com/reinform/hack/internal/release"
)

// File is a parsed go.mod or go.work. It is never modified.
type File struct {
	Path string
	Text []byte
	// Module, Require and Tools are from a go.mod, and Use is from a go.work.
	Module  string
	Require []module.Version
	Tools   []string
	Use     []string
	// Toolchain is the file's go and toolchain lines.
	Toolchain string

	work  bool
	lines []line
	// ignores are the ignore directives that the tool added. Each has its folder in new.Path.
	ignores []line
}

// line is a directive that replaces client-go.
type line struct {
	old, new module.Version
	inBlock  bool
	// Text[start:end] runs from the module path to the end of the line, and
	// the comment, if there is one, follows Text[:codeEnd].
	start, codeEnd, end int
	comment             *comment
}

// ours is false for a line that was pointed at a module version after the
// swap. `go mod edit -replace` does that, and leaves the comment behind.
func (l line) ours() bool { return l.comment != nil && l.new.Version == "" }

// added is true for a line that took the place of none of the user's.
func (l line) added() bool { return l.ours() && l.comment.was == "" }

// ParseMod parses the text of a go.mod.
func ParseMod(path string, text []byte) (*File, error) { return parse(path, text, false) }

// ParseWork parses the text of a go.work.
func ParseWork(path string, text []byte) (*File, error) { return parse(path, text, true) }

func parse(path string, text []byte, work bool) (*File, error) {
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(text, []byte(mark)) {
			return nil, fmt.Errorf("%s starts with a byte-order mark, which the go command refuses: save it as plain UTF-8", path)
		}
	}
	if bytes.Count(text, []byte("\r")) > 1 && !bytes.Contains(text, []byte("\n")) {
		return nil, fmt.Errorf("%s ends its lines with CR alone, which the go command does not read: save it with LF or CRLF", path)
	}
	f := &File{Path: path, Text: text, work: work}
	replaces, err := f.readStatements()
	if err != nil {
		return nil, err
	}
	for _, r := range replaces {
		if r.Old.Path != release.ClientGo {
			continue
		}
		l, rest := f.locate(r.Syntax)
		l.old, l.new = r.Old, r.New
		if l.comment, err = parseComment(rest); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, r.Syntax.Start.Line, err)
		}
		f.lines = append(f.lines, l)
	}
	return f, nil
}

// locate finds a directive in the text, and returns the comment that follows it.
func (f *File) locate(syntax *modfile.Line) (line, string) {
	l := line{inBlock: syntax.InBlock, start: syntax.Start.Byte, codeEnd: syntax.End.Byte}
	if !l.inBlock {
		l.start = len(f.Text) - len(bytes.TrimLeft(f.Text[l.start+len(syntax.Token[0]):], " \t\r"))
	}
	rest, _, _ := bytes.Cut(f.Text[l.codeEnd:], []byte("\n"))
	l.end = l.codeEnd + len(bytes.TrimRight(rest, "\r"))
	return l, strings.TrimSpace(string(rest))
}

func (f *File) readStatements() ([]*modfile.Replace, error) {
	if f.work {
		parsed, err := modfile.ParseWork(f.Path, f.Text, nil)
		if err != nil {
			return nil, err
		}
		for _, use := range parsed.Use {
			f.Use = append(f.Use, f.Abs(use.Path))
		}
		f.Toolchain = toolchainLines(parsed.Go, parsed.Toolchain)
		return parsed.Replace, nil
	}
	parsed, err := modfile.Parse(f.Path, f.Text, nil)
	if err != nil {
		return nil, err
	}
	if parsed.Module == nil {
		return nil, fmt.Errorf("%s has no module line", f.Path)
	}
	f.Module, f.Toolchain = parsed.Module.Mod.Path, toolchainLines(parsed.Go, parsed.Toolchain)
	for _, require := range parsed.Require {
		f.Require = append(f.Require, require.Mod)
	}
	for _, tool := range parsed.Tool {
		f.Tools = append(f.Tools, tool.Path)
	}
	f.readIgnores(parsed.Ignore)
	return parsed.Replace, nil
}

func toolchainLines(language *modfile.Go, toolchain *modfile.Toolchain) (lines string) {
	if language != nil {
		lines += "go " + language.Version + "\n"
	}
	if toolchain != nil {
		lines += "toolchain " + toolchain.Name + "\n"
	}
	return lines
}

// Dir returns the folder that holds the file.
func (f *File) Dir() string { return filepath.Dir(f.Path) }

// Abs resolves a folder as written in the file.
func (f *File) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.Dir(), path)
}

// Swap returns the folder that the tool's directive points at, and its record.
// The folder is empty if the file has no such directive.
func (f *File) Swap() (string, Record) {
	for _, l := range f.lines {
		if l.ours() {
			return f.Abs(l.new.Path), l.comment.Record
		}
	}
	return "", Record{}
}

// Replacement returns what the file puts in place of a version of client-go:
// a module version, an absolute folder with no version, or the zero value.
func (f *File) Replacement(version string) module.Version {
	l := lineFor(f.lines, version)
	if l == nil {
		return module.Version{}
	}
	if l.new.Version == "" {
		return module.Version{Path: f.Abs(l.new.Path)}
	}
	return l.new
}

// Folders returns each folder that replaces some version of client-go, whoever
// wrote the directive.
func (f *File) Folders() []string {
	var dirs []string
	for _, l := range f.lines {
		if l.new.Version == "" {
			dirs = append(dirs, f.Abs(l.new.Path))
		}
	}
	return dirs
}

// lineFor returns the line that the go command applies to a version, or nil.
func lineFor(lines []line, version string) *line {
	for _, old := range []string{version, ""} {
		for i, l := range slices.Backward(lines) {
			if l.old.Version == old {
				return &lines[i]
			}
		}
	}
	return nil
}
