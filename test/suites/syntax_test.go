package suites

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

var packageClause = regexp.MustCompile(`(?m)^package (\w+)$`)

// An importer serves packages that are loaded already, by path.
type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) {
	if p, ok := i[path]; ok {
		return p, nil
	}
	return nil, fmt.Errorf("%s is not loaded", path)
}

// declarationAt returns the top-level declaration at pos, or the one line of an import block.
func declarationAt(files []*ast.File, pos token.Pos) ast.Node {
	holds := func(node ast.Node) bool { return node.Pos() <= pos && pos <= node.End() }
	for _, file := range files {
		for _, decl := range file.Decls {
			if !holds(decl) {
				continue
			}
			if block, ok := decl.(*ast.GenDecl); ok && block.Tok == token.IMPORT && block.Lparen.IsValid() {
				for _, spec := range block.Specs {
					if holds(spec) {
						return spec
					}
				}
			}
			return decl
		}
	}
	return nil
}

// typeName returns the T of "T" or "*T", and "" for any other expression.
func typeName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return typeName(expr.X)
	case *ast.Ident:
		return expr.Name
	}
	return ""
}

func countTests(files []*ast.File) int {
	count := 0
	for _, file := range files {
		for _, decl := range file.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if ok && f.Recv == nil && strings.HasPrefix(f.Name.Name, "Test") && f.Name.Name != "TestMain" {
				count++
			}
		}
	}
	return count
}
