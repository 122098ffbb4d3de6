package reinform_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// ownImports says which of our packages each runtime package may import.
var ownImports = map[string][]string{
	"cache": {
		"listwatch", "pager", "reflector", "cache/synctrack", "internal/compat", "internal/decode",
		"internal/fanout", "internal/ingest", "internal/share", "internal/shrink", "internal/table",
	},
	"cache/cachedebug": {"cache", "internal/compat", "internal/decode"},
	"cache/cachetest":  {"cache"},
	"cache/synctrack":  {"internal/compat"},
	"cache/testing":    {"internal/compat"},
	"reflector":        {"listwatch", "pager", "internal/compat", "internal/decode", "internal/shrink"},
	"listwatch":        {"internal/compat"},
	"pager":            {"internal/compat"},
	"internal/ingest":  {"internal/table", "internal/share", "internal/shrink"},
	"internal/fanout":  {"internal/shrink"},
	"internal/table":   {"internal/shrink"},
	"internal/compat":  nil,
	"internal/decode":  nil,
	"internal/share":   nil,
	"internal/shrink":  nil,
}

// otherImports are required by client-go's go.mod, and do not lead back to the packages that we replace.
var otherImports = []string{
	"k8s.io/api/", "k8s.io/apimachinery/", "k8s.io/klog/v2/", "k8s.io/utils/",
	"k8s.io/client-go/rest/", "k8s.io/client-go/features/",
	"k8s.io/client-go/util/consistencydetector/", "k8s.io/client-go/util/watchlist/",
}

func mayImport(pkg, path string) bool {
	if own, ok := strings.CutPrefix(path, "example.com/reinform/"); ok {
		return slices.Contains(ownImports[pkg], own)
	}
	if first, _, _ := strings.Cut(path, "/"); !strings.Contains(first, ".") {
		return path != "unsafe"
	}
	switch {
	case pkg == "internal/decode" && strings.HasPrefix(path, "k8s.io/client-go/"):
		return false // rest imports it
	case pkg != "internal/compat" && path == "k8s.io/client-go/features":
		return false
	}
	return slices.ContainsFunc(otherImports, func(prefix string) bool { return strings.HasPrefix(path+"/", prefix) })
}

// runtimeFiles parses, by slash-separated name, every file that a swap can write into client-go.
func runtimeFiles(t *testing.T) map[string]*ast.File {
	files := map[string]*ast.File{}
	for _, top := range []string{"cache", "internal", "listwatch", "pager", "reflector"} {
		err := filepath.WalkDir(top, func(name string, _ fs.DirEntry, err error) error {
			switch name = filepath.ToSlash(name); {
			case name == "internal/fakeserver" || path.Base(name) == "testdata":
				return fs.SkipDir
			case err == nil && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
				files[name], err = parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestRuntimeImports(t *testing.T) {
	for name, file := range runtimeFiles(t) {
		if _, known := ownImports[path.Dir(name)]; !known {
			t.Errorf("%s is in a package that ownImports does not list", name)
		}
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); !mayImport(path.Dir(name), imported) {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
	}
}

// declared returns the top-level names of a file, without methods.
func declared(file *ast.File) (names []string) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			if function.Recv == nil {
				names = append(names, function.Name.Name)
			}
			continue
		}
		for _, spec := range declaration.(*ast.GenDecl).Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" })
}

// uses returns the unqualified names in a file, and the names that follow a dot.
func uses(file *ast.File) (names, selected []string) {
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			selected = append(selected, node.Sel.Name)
			ast.Inspect(node.X, visit)
			return false
		case *ast.Field:
			ast.Inspect(node.Type, visit)
			return false
		case *ast.FuncDecl:
			ast.Inspect(node.Type, visit)
			ast.Inspect(node.Body, visit)
			return false
		case *ast.Ident:
			names = append(names, node.Name)
		}
		return true
	}
	ast.Inspect(file, visit)
	return names, selected
}

func TestFileFamiliesOfCacheKeepApart(t *testing.T) {
	files := runtimeFiles(t)
	ofQueues := map[string]string{}
	for name, file := range files {
		if strings.HasPrefix(name, "cache/queue") {
			for _, each := range declared(file) {
				ofQueues[each] = name
			}
		}
	}
	if ofQueues["RealFIFO"] == "" {
		t.Fatal("found no queue")
	}
	sharedPath := regexp.MustCompile(`^cache/(informer|handler|store)`)
	for name, file := range files {
		names, selected := uses(file)
		if sharedPath.MatchString(name) && !strings.HasPrefix(name, "cache/informer_unshared") {
			for _, used := range names {
				if home := ofQueues[used]; home != "" {
					t.Errorf("%s uses %s from %s", name, used, home)
				}
			}
		}
		if path.Dir(name) == "cache" && !strings.HasPrefix(name, "cache/store") && (slices.Contains(selected, "table") || slices.Contains(selected, "writer")) {
			t.Errorf("%s reaches into a store's table", name)
		}
	}
}

func TestReleaseTagsStayWithCompatAndAPI(t *testing.T) {
	tagged, found := regexp.MustCompile(`^//go:build .*(before|since)_v`), 0
	// This file has the working parts of an API that its neighbour declares.
	const partOfAPI = "listwatch/sharded_watch.go"
	for name, file := range runtimeFiles(t) {
		if len(file.Comments) == 0 || !tagged.MatchString(file.Comments[0].List[0].Text) {
			continue
		}
		if found++; path.Dir(name) != "internal/compat" && name != partOfAPI && !slices.ContainsFunc(declared(file), ast.IsExported) {
			t.Errorf("%s has a release tag and declares no API: move the difference to internal/compat", name)
		}
	}
	if found == 0 {
		t.Error("found no release tag")
	}
}
