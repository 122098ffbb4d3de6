package scan

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"slices"
	"strings"
)

// checker type-checks packages as they would be under the extended set.
type checker struct {
	graph *graph
	fset  *token.FileSet
	// reaches and checked are caches. An entry is made before the work starts,
	// so that an import cycle ends.
	reaches map[*source]bool
	checked map[*source]*types.Package

	hazards []Hazard
	calls   []token.Position
}

func newChecker(g *graph) *checker {
	return &checker{graph: g, fset: token.NewFileSet(), reaches: map[*source]bool{}, checked: map[*source]*types.Package{}}
}

func (c *checker) reachesCache(pkg *source) bool {
	if pkg == nil {
		return false
	}
	if _, known := c.reaches[pkg]; !known {
		c.reaches[pkg] = false
		c.reaches[pkg] = pkg.path == cachePath ||
			slices.ContainsFunc(pkg.imports, func(imported string) bool { return c.reachesCache(c.graph.byPath[imported]) })
	}
	return c.reaches[pkg]
}

// Import gives an empty package for one that has nothing to do with informers.
func (c *checker) Import(importPath string) (*types.Package, error) {
	name := path.Base(importPath)
	if pkg := c.graph.byPath[importPath]; pkg != nil {
		if checked := c.check(pkg); checked != nil {
			return checked, nil
		}
		name = cmp.Or(pkg.name, name)
	}
	empty := types.NewPackage(importPath, name)
	empty.MarkComplete()
	return empty, nil
}

// check type-checks a package once and notes what it finds there. It returns
// nil for a package that does not depend on tools/cache.
func (c *checker) check(pkg *source) *types.Package {
	if checked, done := c.checked[pkg]; done || !c.reachesCache(pkg) {
		return checked
	}
	c.checked[pkg] = nil

	var files []*ast.File
	mentionsMethod := false
	for _, name := range pkg.files {
		text, err := os.ReadFile(name)
		if err != nil {
			continue
		}
		mentionsMethod = mentionsMethod || bytes.Contains(text, []byte(Method))
		if file, _ := parser.ParseFile(c.fset, name, text, parser.SkipObjectResolution); file != nil {
			files = append(files, file)
		}
	}
	replaced := pkg.path == cachePath || strings.HasPrefix(pkg.path, cachePath+"/")
	if pkg.path == cachePath {
		extendInterface(files)
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: c, FakeImportC: true, IgnoreFuncBodies: replaced || !mentionsMethod, Error: func(error) {}}
	checked, _ := config.Check(pkg.path, c.fset, files, info)
	checked.MarkComplete()
	c.checked[pkg] = checked
	if !replaced {
		c.findHazards(info)
		if mentionsMethod {
			c.findCalls(files, info)
		}
	}
	return checked
}

// extendInterface makes sure that SharedIndexInformer has the method, whichever
// tools/cache the files are from. Only the method's name matters.
func extendInterface(files []*ast.File) {
	for _, file := range files {
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok || spec.Name.Name != "SharedIndexInformer" {
				continue
			}
			extended := &ast.InterfaceType{Interface: spec.Pos(), Methods: &ast.FieldList{List: []*ast.Field{{
				Names: []*ast.Ident{{Name: Method, NamePos: spec.Pos()}},
				Type:  &ast.FuncType{Func: spec.Pos(), Params: &ast.FieldList{}},
			}, {Type: spec.Type}}}}
			// A clash with the real method is one more error that is ignored.
			spec.Type = extended
			return
		}
	}
}

// findCalls notes each selection of the method, unless it is known to be the
// package's function or a method that somebody else declared.
func (c *checker) findCalls(files []*ast.File, info *types.Info) {
	for _, file := range files {
		for node := range ast.Preorder(file) {
			selector, ok := node.(*ast.SelectorExpr)
			if !ok || selector.Sel.Name != Method {
				continue
			}
			if qualifier, ok := selector.X.(*ast.Ident); ok && namesImport(file, qualifier, info) {
				continue
			}
			if used := info.Uses[selector.Sel]; used == nil || used.Pkg().Path() == cachePath {
				c.calls = append(c.calls, c.fset.Position(selector.Sel.Pos()))
			}
		}
	}
}

// namesImport falls back on the spelling where a type error hid the name.
func namesImport(file *ast.File, name *ast.Ident, info *types.Info) bool {
	if used := info.Uses[name]; used != nil {
		_, isPackage := used.(*types.PkgName)
		return isPackage
	}
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		if spec.Name != nil {
			return spec.Name.Name == name.Name
		}
		return path.Base(strings.Trim(spec.Path.Value, "\"`")) == name.Name
	})
}
