package suites

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// An extraction cuts the test files of one package down to what compiles outside it.
//
// It checks them against upstream, never against ours, so a name that we lack breaks the build
// instead of dropping a test. Code is blanked, not deleted, so line numbers stay upstream's.
type extraction struct {
	fset     *token.FileSet
	sources  map[string][]byte // by file name
	imported importer
}

// exportedStandIns gives the interface that a cast to a private type becomes. Other such casts go.
var exportedStandIns = map[string]string{"sharedIndexInformer": "SharedIndexInformer"}

// extract writes to outDir the tests of the package path, as the module in moduleDir resolves it,
// that need only its exported API. It returns how many tests there were, and how many are left.
func extract(moduleDir, path, outDir string) (total, kept int, err error) {
	e, err := newExtraction(moduleDir, path)
	if err != nil {
		return 0, 0, err
	}
	files, err := e.parse()
	if err != nil {
		return 0, 0, err
	}
	total = countTests(files)
	e.removePrivateCasts(files)
	for name, source := range e.sources {
		e.sources[name] = packageClause.ReplaceAll(source, fmt.Appendf(nil, "package $1; import . %q", path))
	}
	for changed := true; changed; {
		if files, err = e.parse(); err != nil {
			return 0, 0, err
		}
		if changed, err = e.blankIllTyped(files); err != nil {
			return 0, 0, err
		}
	}
	return total, countTests(files), e.write(outDir)
}

func newExtraction(moduleDir, path string) (*extraction, error) {
	config := &packages.Config{Dir: moduleDir, Env: append(os.Environ(), "GOWORK=off"), Mode: packages.NeedName | packages.NeedFiles}
	subject, err := packages.Load(config, path)
	if err != nil {
		return nil, err
	}
	names, err := filepath.Glob(filepath.Join(subject[0].Dir, "*_test.go"))
	if err != nil || len(names) == 0 {
		return nil, errors.Join(fmt.Errorf("%s has no test files %v", path, subject[0].Errors), err)
	}
	e := &extraction{sources: map[string][]byte{}, imported: importer{}}
	for _, name := range names {
		if e.sources[filepath.Base(name)], err = os.ReadFile(name); err != nil {
			return nil, err
		}
	}
	files, err := e.parse()
	if err != nil {
		return nil, err
	}
	paths := []string{path}
	for _, file := range files {
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			paths = append(paths, imported)
		}
	}
	// The tests import modules that only client-go requires so far.
	config.Mode, config.BuildFlags = packages.NeedName|packages.NeedTypes, []string{"-mod=mod"}
	loaded, err := packages.Load(config, paths...)
	if err != nil || len(loaded) == 0 {
		return nil, errors.Join(errors.New("the go command loaded none of the tests' imports"), err)
	}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, fmt.Errorf("loading %s: %w", p.PkgPath, p.Errors[0])
		}
		e.imported[p.PkgPath] = p.Types
	}
	return e, nil
}

func (e *extraction) parse() ([]*ast.File, error) {
	e.fset = token.NewFileSet()
	var files []*ast.File
	for _, name := range slices.Sorted(maps.Keys(e.sources)) {
		file, err := parser.ParseFile(e.fset, name, e.sources[name], 0)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// removePrivateCasts undoes each x.(*T) whose T is private and not the tests' own. If the test
// needs more than the exported methods, it no longer compiles, and goes later.
func (e *extraction) removePrivateCasts(files []*ast.File) {
	own := map[string]bool{}
	var casts []*ast.TypeAssertExpr
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.TypeSpec:
				own[node.Name.Name] = true
			case *ast.TypeAssertExpr:
				casts = append(casts, node)
			}
		}
	}
	for _, cast := range casts {
		name := typeName(cast.Type)
		if name == "" || token.IsExported(name) || own[name] || types.Universe.Lookup(name) != nil {
			continue
		}
		if standIn, ok := exportedStandIns[name]; ok {
			copy(e.blank(cast.Type.Pos(), cast.Type.End()), standIn)
		} else {
			e.blank(cast.X.End(), cast.End())
		}
	}
}

// blankIllTyped blanks each import and declaration that has a type error, and reports whether
// there was one. A type goes with any of its methods, or it might silently lose an interface.
func (e *extraction) blankIllTyped(files []*ast.File) (bool, error) {
	var faults []types.Error
	config := types.Config{Importer: e.imported, Error: func(err error) {
		var fault types.Error
		// A message that starts with a tab only points at the other half of the previous fault.
		if errors.As(err, &fault) && !strings.HasPrefix(fault.Msg, "\t") {
			faults = append(faults, fault)
		}
	}}
	byPackage := map[string][]*ast.File{}
	for _, file := range files {
		byPackage[file.Name.Name] = append(byPackage[file.Name.Name], file)
	}
	for name, files := range byPackage {
		faults = nil
		checked, _ := config.Check(name, e.fset, files, nil) // the errors are in faults
		for _, fault := range faults {
			node := declarationAt(files, fault.Pos)
			if node == nil {
				return false, fault
			}
			e.blank(node.Pos(), node.End())
			if method, ok := node.(*ast.FuncDecl); ok && method.Recv != nil {
				if receiver := checked.Scope().Lookup(typeName(method.Recv.List[0].Type)); receiver != nil {
					node = declarationAt(files, receiver.Pos())
					e.blank(node.Pos(), node.End())
				}
			}
		}
		if len(faults) > 0 {
			return true, nil
		}
	}
	return false, nil
}

// blank overwrites a span with spaces, keeping its line breaks, and returns it.
func (e *extraction) blank(from, to token.Pos) []byte {
	file := e.fset.File(from)
	span := e.sources[file.Name()][file.Offset(from):file.Offset(to)]
	for i, c := range span {
		if c != '\n' {
			span[i] = ' '
		}
	}
	return span
}

func (e *extraction) write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, source := range e.sources {
		if err := os.WriteFile(filepath.Join(dir, name), source, 0o644); err != nil {
			return err
		}
	}
	return nil
}
