package apisurface

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// MarkDeprecated adds a fact for each name, field and method of packages whose
// use a linter would report. An alias has its own marker, and its members have
// those of the type behind it.
func (s Surface) MarkDeprecated(isDeprecated func(types.Object) bool, packages ...*types.Package) {
	mark := func(subject string, object types.Object) {
		if object.Exported() && isDeprecated(object) {
			s[Key{subject, Deprecated}] = ""
		}
	}
	for name, object := range exported(packages) {
		mark(name, object)
		if _, isType := object.(*types.TypeName); !isType {
			continue
		}
		t := types.Unalias(object.Type())
		if fields, ok := t.Underlying().(*types.Struct); ok {
			for field := range fields.Fields() {
				mark(name+"."+field.Name(), field)
			}
		}
		if !types.IsInterface(t) {
			t = types.NewPointer(t)
		}
		for method := range types.NewMethodSet(t).Methods() {
			mark(name+"."+method.Obj().Name(), method.Obj())
		}
	}
}

// DeprecatedNames returns the names in a file that are declared under a
// paragraph that begins with "Deprecated: ".
func DeprecatedNames(file *ast.File) (names []*ast.Ident) {
	note := func(doc *ast.CommentGroup, declared ...*ast.Ident) {
		isMarker := func(paragraph string) bool { return strings.HasPrefix(paragraph, "Deprecated: ") }
		if slices.ContainsFunc(strings.Split(doc.Text(), "\n\n"), isMarker) {
			names = append(names, declared...)
		}
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			note(node.Doc, node.Name)
		case *ast.Field:
			note(node.Doc, node.Names...)
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					note(node.Doc, spec.Name)
					note(spec.Doc, spec.Name)
				case *ast.ValueSpec:
					note(node.Doc, spec.Names...)
					note(spec.Doc, spec.Names...)
				}
			}
		}
	}
	return names
}

// sourceMarkers finds the markers of compiled objects in the files of their module.
type sourceMarkers struct {
	compiled          *token.FileSet
	modulePath, dir   string
	parsed            *token.FileSet
	deprecatedInFiles map[string][]*ast.Ident
	err               error
}

// isDeprecated goes by line and name, which is all that export data keeps of a position.
func (m *sourceMarkers) isDeprecated(object types.Object) bool {
	if object.Pkg() == nil {
		return false
	}
	within, ok := strings.CutPrefix(object.Pkg().Path(), m.modulePath+"/")
	if !ok {
		return false
	}
	position := m.compiled.Position(object.Pos())
	name := filepath.Join(m.dir, within, filepath.Base(position.Filename))
	if _, read := m.deprecatedInFiles[name]; !read {
		file, err := parser.ParseFile(m.parsed, name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			m.err = err
			return false
		}
		m.deprecatedInFiles[name] = DeprecatedNames(file)
	}
	return slices.ContainsFunc(m.deprecatedInFiles[name], func(declared *ast.Ident) bool {
		return declared.Name == object.Name() && m.parsed.Position(declared.Pos()).Line == position.Line
	})
}
