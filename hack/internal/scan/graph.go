package scan

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/reinform/hack/internal/gocmd"
)

// source is a package to type-check.
type source struct {
	path, name     string
	files, imports []string
}

type graph struct {
	// byPath has the packages that can be imported, and all has test packages too.
	byPath map[string]*source
	all    []*source
}

// loadGraph reads the main modules, their tools, the packages that match more,
// and all their dependencies. It also returns those that it could not find.
func loadGraph(ctx context.Context, run gocmd.Go, modules []Module, more []string) (g *graph, unread []string, err error) {
	g = &graph{byPath: map[string]*source{}}
	for _, mod := range modules {
		if err := g.addModule(mod); err != nil {
			return nil, nil, fmt.Errorf("reading module %s: %w", mod.Path, err)
		}
		more = slices.Concat(more, mod.Tools)
	}
	unread, err = g.addDependencies(ctx, run, more)
	return g, unread, err
}

// addModule walks a main module itself, because the go command would show only
// the files for one system and one set of tags.
func (g *graph) addModule(mod Module) error {
	return fs.WalkDir(os.DirFS(mod.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if os.IsPermission(err) {
			return fs.SkipDir
		}
		if err != nil || !entry.IsDir() {
			return err
		}
		dir := filepath.Join(mod.Dir, filepath.FromSlash(name))
		if name != "." {
			_, noGoMod := os.Stat(filepath.Join(dir, "go.mod"))
			if noGoMod == nil || hidden(entry.Name()) || entry.Name() == "testdata" || entry.Name() == "vendor" {
				return fs.SkipDir
			}
		}
		g.addFolder(path.Join(mod.Path, name), dir)
		return nil
	})
}

func hidden(name string) bool { return name[0] == '.' || name[0] == '_' }

// addFolder adds each package in a folder, and each again with its tests.
func (g *graph) addFolder(importPath, dir string) {
	plain, tested := map[string]*source{}, map[string]*source{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if hidden(entry.Name()) || !strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		name := filepath.Join(dir, entry.Name())
		file, _ := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly|parser.ParseComments)
		if file == nil || file.Name.Name == "" || neverBuilt(file) {
			continue
		}
		group := plain
		if strings.HasSuffix(name, "_test.go") {
			group = tested
		}
		pkg := group[file.Name.Name]
		if pkg == nil {
			pkg = &source{path: importPath, name: file.Name.Name}
			group[pkg.name] = pkg
		}
		pkg.files = append(pkg.files, name)
		for _, spec := range file.Imports {
			if imported, err := strconv.Unquote(spec.Path.Value); err == nil {
				pkg.imports = append(pkg.imports, imported)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(plain)) {
		g.all = append(g.all, plain[name])
		if name != "main" {
			g.byPath[importPath] = plain[name]
		}
	}
	for name, pkg := range tested {
		if own := plain[name]; own != nil {
			pkg.files, pkg.imports = slices.Concat(own.files, pkg.files), slices.Concat(own.imports, pkg.imports)
		}
		g.all = append(g.all, pkg)
	}
}

func neverBuilt(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && expr.String() == "ignore" {
				return true
			}
		}
	}
	return false
}

// addDependencies asks the go command for all that the main modules import and
// for more, and returns the packages that it could not find.
func (g *graph) addDependencies(ctx context.Context, run gocmd.Go, more []string) (unread []string, err error) {
	wanted := map[string]bool{}
	for _, name := range more {
		// A tool of a main module has been read already.
		if !slices.ContainsFunc(g.all, func(pkg *source) bool { return pkg.path == name }) {
			wanted[name] = true
		}
	}
	for _, pkg := range g.all {
		for _, imported := range pkg.imports {
			// Packages below tools/cache may be ours, and not composed yet.
			first, _, _ := strings.Cut(imported, "/")
			if g.byPath[imported] == nil && strings.Contains(first, ".") && !hidden(first) && !strings.HasPrefix(imported, cachePath+"/") {
				wanted[imported] = true
			}
		}
	}
	// Batches keep the command line within what Windows allows.
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(wanted)), 250) {
		out, err := run.Run(ctx, append([]string{"list", "-e", "-deps", "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,Imports,Standard", "--"}, batch...)...)
		if err != nil {
			return nil, err
		}
		for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
			var listed struct {
				ImportPath, Name, Dir      string
				GoFiles, CgoFiles, Imports []string
				Standard                   bool
			}
			if err := decoder.Decode(&listed); err != nil {
				return nil, err
			}
			if g.byPath[listed.ImportPath] != nil {
				continue
			}
			if listed.Dir == "" && !strings.HasPrefix(listed.ImportPath, cachePath+"/") {
				unread = append(unread, listed.ImportPath)
			}
			pkg := &source{path: listed.ImportPath, name: listed.Name, imports: listed.Imports}
			for _, name := range slices.Concat(listed.GoFiles, listed.CgoFiles) {
				pkg.files = append(pkg.files, filepath.Join(listed.Dir, name))
			}
			g.byPath[pkg.path] = pkg
			if !listed.Standard {
				g.all = append(g.all, pkg)
			}
		}
	}
	return unread, nil
}
