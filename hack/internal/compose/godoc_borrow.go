package compose

import (
	"go/ast"
	"go/token"
	"go/types"
)

// borrowComments gives each declaration that has no comment the one that its
// namesake has in another release's file. So a type or function that must be
// declared once for each release is documented only once.
func borrowComments(own, others []*goFile) error {
	comments := map[string]string{}
	for _, file := range others {
		for name, d := range documentable(file) {
			if d.doc != nil && comments[name] == "" {
				comments[name] = file.between(d.doc.Pos(), d.doc.End()) + "\n"
			}
		}
	}
	for _, file := range own {
		var edits []edit
		for name, d := range documentable(file) {
			if d.doc == nil && comments[name] != "" {
				edits = append(edits, edit{d.start, d.start, comments[name]})
			}
		}
		if err := file.apply(edits...); err != nil {
			return err
		}
	}
	return nil
}

// A commentPlace is a declaration's start, and the comment above it if it has one.
type commentPlace struct {
	start token.Pos
	doc   *ast.CommentGroup
}

// documentable returns a file's functions, types, fields and methods, by names such as "Store.Add".
func documentable(file *goFile) map[string]commentPlace {
	places := map[string]commentPlace{}
	for _, declaration := range file.syntax.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			name := function.Name.Name
			if function.Recv != nil {
				name = types.ExprString(function.Recv.List[0].Type) + "." + name
			}
			places[name] = commentPlace{function.Pos(), function.Doc}
		}
	}
	for declaration, spec := range file.types() {
		places[spec.Name.Name] = commentPlace{declaration.Pos(), declaration.Doc}
		var members []*ast.Field
		switch literal := spec.Type.(type) {
		case *ast.StructType:
			members = literal.Fields.List
		case *ast.InterfaceType:
			members = literal.Methods.List
		}
		for _, member := range members {
			if len(member.Names) > 0 {
				places[spec.Name.Name+"."+member.Names[0].Name] = commentPlace{member.Pos(), member.Doc}
			}
		}
	}
	return places
}
