package project

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"example.com/reinform/hack/internal/directive"
)

// Sums returns the checksums that the project trusts, as the text of a go.sum:
// those of its go.sum files and of its record.
func (p *Project) Sums() ([]byte, error) {
	_, record := p.Swap()
	sums := WithSums(nil, record)
	for _, f := range p.Files() {
		path := SumPath(f)
		if f == p.Work {
			path = f.Path + ".sum"
		}
		text, err := os.ReadFile(path)
		if err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		sums = append(append(sums, text...), '\n')
	}
	return sums, nil
}

// SumPath returns the go.sum that belongs to a go.mod.
func SumPath(mod *directive.File) string { return filepath.Join(mod.Dir(), "go.sum") }

// WithSums returns the text of a go.sum with the record's two lines in their
// sorted places, unless it has them already.
func WithSums(text []byte, record directive.Record) []byte {
	if record.Base.Path == "" {
		return text
	}
	eol := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		eol = "\r\n"
	}
	lines := slices.Collect(strings.Lines(string(text)))
	for _, entry := range [][]string{
		{record.Base.Path, record.Base.Version, record.Sum},
		{record.Base.Path, record.Base.Version + "/go.mod", record.GoModSum},
	} {
		if slices.ContainsFunc(lines, func(line string) bool { return slices.Equal(strings.Fields(line), entry) }) {
			continue
		}
		at := slices.IndexFunc(lines, func(line string) bool { return sortsAfter(strings.Fields(line), entry) })
		if at < 0 {
			at = len(lines)
		}
		if at > 0 && !strings.HasSuffix(lines[at-1], "\n") {
			lines[at-1] += eol
		}
		lines = slices.Insert(lines, at, fmt.Sprint(strings.Join(entry, " "), eol))
	}
	return []byte(strings.Join(lines, ""))
}

// sortsAfter orders the fields of two go.sum lines as the go command does.
func sortsAfter(a, b []string) bool {
	if len(a) < 2 {
		return false
	}
	if a[0] != b[0] {
		return a[0] > b[0]
	}
	if order := semver.Compare(strings.TrimSuffix(a[1], "/go.mod"), strings.TrimSuffix(b[1], "/go.mod")); order != 0 {
		return order > 0
	}
	return a[1] > b[1]
}
