package compose

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// spliceInterfaces writes the methods of each unexported interface into the
// exported ones that embed it, since godoc would hide them. One that nothing else
// then names is removed.
func spliceInterfaces(pkg []*goFile) error {
	for _, file := range pkg {
		for {
			embedding, part := nextEmbedding(file, pkg)
			if embedding == nil {
				break
			}
			if err := splice(file, embedding, part); err != nil {
				return err
			}
			if err := removeIfUnused(part, pkg); err != nil {
				return err
			}
		}
	}
	return nil
}

// An interfacePart names an unexported interface, and the file that declares it.
type interfacePart struct {
	name string
	home *goFile
}

// find returns nil if home declares no such interface. Any edit of home outdates the result.
func (p interfacePart) find() (*ast.GenDecl, *ast.InterfaceType) {
	for declaration, spec := range p.home.types() {
		if literal, ok := spec.Type.(*ast.InterfaceType); ok && spec.Name.Name == p.name {
			return declaration, literal
		}
	}
	return nil, nil
}

// nextEmbedding returns the first place where an exported interface of file embeds an unexported one of pkg.
func nextEmbedding(file *goFile, pkg []*goFile) (*ast.Field, interfacePart) {
	for _, spec := range file.types() {
		literal, ok := spec.Type.(*ast.InterfaceType)
		if !ok || !spec.Name.IsExported() {
			continue
		}
		for _, member := range literal.Methods.List {
			if name, ok := member.Type.(*ast.Ident); ok && !name.IsExported() {
				for _, home := range pkg {
					part := interfacePart{name.Name, home}
					if declaration, _ := part.find(); declaration != nil {
						return member, part
					}
				}
			}
		}
	}
	return nil, interfacePart{}
}

func splice(file *goFile, embedding *ast.Field, part interfacePart) error {
	_, literal := part.find()
	methods := strings.TrimSpace(part.home.between(literal.Methods.Opening+1, literal.Methods.Closing))
	imports := importsUsed(part.home, literal)
	end := embedding.End()
	if methods == "" && file.between(end, end+1) == "\n" {
		end++
	}
	if err := file.apply(edit{embedding.Pos(), end, methods}); err != nil {
		return err
	}
	for _, spec := range imports {
		astutil.AddNamedImport(file.fset, file.syntax, spec.rename, spec.path)
	}
	return file.reprint()
}

func removeIfUnused(part interfacePart, pkg []*goFile) error {
	mentions := 0
	for _, file := range pkg {
		for node := range ast.Preorder(file.syntax) {
			if name, ok := node.(*ast.Ident); ok && name.Name == part.name {
				mentions++
			}
		}
	}
	if mentions > 1 {
		return nil
	}
	file := part.home
	declaration, literal := part.find()
	imports, start := importsUsed(file, literal), declaration.Pos()
	if declaration.Doc != nil {
		start = declaration.Doc.Pos()
	}
	if err := file.apply(edit{start, declaration.End(), ""}); err != nil {
		return err
	}
	stillUsed := importsUsed(file, file.syntax)
	for _, spec := range imports {
		if !slices.Contains(stillUsed, spec) {
			astutil.DeleteNamedImport(file.fset, file.syntax, spec.rename, spec.path)
		}
	}
	return file.reprint()
}

// An importSpec is one import. Its rename may be empty.
type importSpec struct{ rename, path string }

// name is what a file calls the package. It goes by the last element of the path that is not a major version.
func (i importSpec) name() string {
	dir, last := path.Split(i.path)
	switch {
	case i.rename != "":
		return i.rename
	case !token.IsIdentifier(strings.TrimPrefix(last, "v")):
		return path.Base(dir)
	}
	return last
}

// importsUsed returns the imports of file that are named within node.
func importsUsed(file *goFile, node ast.Node) (used []importSpec) {
	qualifiers := map[string]bool{}
	for inner := range ast.Preorder(node) {
		if selector, ok := inner.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				qualifiers[name.Name] = true
			}
		}
	}
	for _, declared := range file.syntax.Imports {
		var spec importSpec
		if spec.path, _ = strconv.Unquote(declared.Path.Value); declared.Name != nil {
			spec.rename = declared.Name.Name
		}
		if qualifiers[spec.name()] {
			used = append(used, spec)
		}
	}
	return used
}
