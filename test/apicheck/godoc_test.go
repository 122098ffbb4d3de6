package apicheck

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/reinform/hack/apisurface"
	"example.com/reinform/test/internal/swapped"
)

// checkGodoc reads a composed module's documentation as a user would.
func checkGodoc(t *testing.T, ours, upstream *swapped.Module, extended bool) {
	informer := ours.Go("doc", "./tools/cache", "SharedIndexInformer")
	if shown := strings.Contains(informer, "\tAddContextEventHandlerWithOptions(ctx context.Context, "); shown != extended {
		t.Errorf("go doc shows the added method: %t, want %t\n%s", shown, extended, informer)
	}
	for _, pkg := range apisurface.Replaced {
		sealed := hidingMethods(upstream.Go("doc", "-all", pkg))
		for _, name := range hidingMethods(ours.Go("doc", "-all", pkg)) {
			if !slices.Contains(sealed, name) {
				t.Errorf("go doc says that %s has unexported methods", name)
			}
		}
		theirs, own := documented(t, upstream.Path(pkg)), documented(t, ours.Path(pkg))
		for _, name := range slices.Sorted(maps.Keys(own)) {
			if theirs[name] && !own[name] {
				t.Errorf("%s in %s has a comment upstream, and none here", name, pkg)
			}
		}
	}
}

// Until they are composed, our interfaces do hide methods.
func TestHiddenMethodsAreCaught(t *testing.T) {
	godoc := swapped.New(t, "apicheck/godoc").Go("-C", swapped.Checkout(t), "doc", "-all", "./cache")
	if found := hidingMethods(godoc); !slices.Contains(found, "SharedIndexInformer") || slices.Contains(found, "KeyLister") {
		t.Errorf("found %q", found)
	}
}

var interfaceInGodoc = regexp.MustCompile(`(?ms)^type (\w+)[^\n]* interface \{$(.*?)^\}`)

// hidingMethods returns the interfaces of which the output of go doc leaves something out.
func hidingMethods(godoc string) (names []string) {
	for _, match := range interfaceInGodoc.FindAllStringSubmatch(godoc, -1) {
		if strings.Contains(match[2], "Has unexported methods") {
			names = append(names, match[1])
		}
	}
	return names
}

// documented tells, for each exported name, field and method that is declared in dir, whether it has a comment.
func documented(t *testing.T, dir string) map[string]bool {
	names, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	found := map[string]bool{}
	note := func(owner string, comments []*ast.CommentGroup, declared ...*ast.Ident) {
		for _, name := range declared {
			if name.IsExported() && (owner == "" || ast.IsExported(owner)) {
				found[strings.TrimPrefix(owner+"."+name.Name, ".")] = slices.ContainsFunc(comments, func(c *ast.CommentGroup) bool { return c != nil })
			}
		}
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				var owner string
				if function.Recv != nil {
					owner, _, _ = strings.Cut(strings.TrimPrefix(types.ExprString(function.Recv.List[0].Type), "*"), "[")
				}
				note(owner, []*ast.CommentGroup{function.Doc}, function.Name)
				continue
			}
			group := declaration.(*ast.GenDecl)
			for _, spec := range group.Specs {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					note("", []*ast.CommentGroup{group.Doc, spec.Doc}, spec.Names...)
				case *ast.TypeSpec:
					note("", []*ast.CommentGroup{group.Doc, spec.Doc}, spec.Name)
					for _, member := range membersOf(spec.Type) {
						note(spec.Name.Name, []*ast.CommentGroup{member.Doc, member.Comment}, member.Names...)
					}
				}
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("%s declares nothing", dir)
	}
	return found
}

func membersOf(literal ast.Expr) []*ast.Field {
	switch literal := literal.(type) {
	case *ast.StructType:
		return literal.Fields.List
	case *ast.InterfaceType:
		return literal.Methods.List
	}
	return nil
}
