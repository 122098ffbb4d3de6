package compose

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"iter"
	"path"
	"strings"

	"example.com/reinform/hack/internal/tree"
)

// completeGodoc rewrites the files of one release so that their godoc shows no
// trace of the others. leftOut has the files that belong to other releases.
// Neither step changes what the code means.
func completeGodoc(files, leftOut tree.Tree) error {
	own, err := parsePackages(files)
	if err != nil {
		return err
	}
	others, err := parsePackages(leftOut)
	if err != nil {
		return err
	}
	for dir, pkg := range own {
		if err := borrowComments(pkg, others[dir]); err != nil {
			return err
		}
		if err := spliceInterfaces(pkg); err != nil {
			return err
		}
		for _, file := range pkg {
			if files[file.name] = file.text; len(file.syntax.Decls) == 0 && file.syntax.Doc == nil {
				delete(files, file.name)
			}
		}
	}
	return nil
}

// A goFile is a source file together with its syntax, which every edit renews.
type goFile struct {
	name   string
	text   []byte
	fset   *token.FileSet
	syntax *ast.File
}

// parsePackages returns the Go files of each folder, sorted by name.
func parsePackages(files tree.Tree) (map[string][]*goFile, error) {
	packages := map[string][]*goFile{}
	for _, name := range files.Names() {
		if strings.HasSuffix(name, ".go") {
			file := &goFile{name: name}
			if err := file.set(files[name]); err != nil {
				return nil, err
			}
			packages[path.Dir(name)] = append(packages[path.Dir(name)], file)
		}
	}
	return packages, nil
}

func (f *goFile) set(text []byte) (err error) {
	f.text, f.fset = text, token.NewFileSet()
	f.syntax, err = parser.ParseFile(f.fset, f.name, text, parser.ParseComments)
	return err
}

func (f *goFile) apply(edits ...edit) error {
	if len(edits) == 0 {
		return nil
	}
	text, err := format.Source(applyEdits(f.fset, f.text, edits))
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return f.set(text)
}

// reprint makes the text follow changes to the syntax.
func (f *goFile) reprint() error {
	var text bytes.Buffer
	if err := format.Node(&text, f.fset, f.syntax); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return f.set(text.Bytes())
}

func (f *goFile) between(from, to token.Pos) string {
	return string(f.text[f.fset.Position(from).Offset:f.fset.Position(to).Offset])
}

// types yields each type that has a declaration to itself.
func (f *goFile) types() iter.Seq2[*ast.GenDecl, *ast.TypeSpec] {
	return func(yield func(*ast.GenDecl, *ast.TypeSpec) bool) {
		for _, declaration := range f.syntax.Decls {
			if d, ok := declaration.(*ast.GenDecl); ok && d.Tok == token.TYPE && !d.Lparen.IsValid() {
				if !yield(d, d.Specs[0].(*ast.TypeSpec)) {
					return
				}
			}
		}
	}
}
