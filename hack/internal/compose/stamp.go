package compose

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"slices"
)

// buildFile declares the constants by which the runtime knows how it was composed.
const buildFile = "internal/compat/build.go"

// setConstants gives constants of a Go file other values, which are Go expressions.
func setConstants(source []byte, values map[string]string) ([]byte, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, buildFile, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	missing := maps.Clone(values)
	var edits []edit
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 && missing[spec.Names[0].Name] != "" {
			edits = append(edits, edit{spec.Values[0].Pos(), spec.Values[0].End(), missing[spec.Names[0].Name]})
			delete(missing, spec.Names[0].Name)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("embedded source %s does not declare %v", buildFile, slices.Sorted(maps.Keys(missing)))
	}
	return format.Source(applyEdits(fset, source, edits))
}

// edit puts text in the place of a range of a parsed file.
type edit struct {
	from, to token.Pos
	text     string
}

// applyEdits returns source with edits made, which must not overlap.
func applyEdits(fset *token.FileSet, source []byte, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return int(b.from - a.from) })
	for _, e := range edits {
		source = slices.Concat(source[:fset.Position(e.from).Offset], []byte(e.text), source[fset.Position(e.to).Offset:])
	}
	return source
}
