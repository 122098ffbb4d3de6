package reinform_test

import (
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// ownImports says which of our packages each runtime package may import.
var ownImports = map[string][]string{
	"listwatch":       nil,
	"pager":           {"internal/compat"},
	"internal/compat": nil,
	"internal/shrink": nil,
	"internal/decode": {"internal/compat"},
	"reflector":       {"listwatch", "pager", "internal/compat", "internal/decode", "internal/shrink"},
	"internal/table":  {"internal/shrink"},
	"internal/fanout": {"internal/shrink"},
	"internal/ingest": {"internal/table", "internal/shrink"},
	"cache":           {"listwatch", "pager", "reflector", "internal/table", "internal/fanout", "internal/ingest", "internal/compat", "internal/shrink", "cache/synctrack"},
	"cache/synctrack": nil,
	"cache/testing":   nil,
	"cache/cachetest": {"cache"},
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
	return slices.ContainsFunc(otherImports, func(prefix string) bool { return strings.HasPrefix(path+"/", prefix) })
}

func TestRuntimeImports(t *testing.T) {
	for pkg := range ownImports {
		files, err := filepath.Glob(filepath.Join(pkg, "*.go"))
		if err != nil || len(files) == 0 {
			t.Fatalf("no source in %s: %v", pkg, err)
		}
		for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
			if err != nil {
				t.Fatal(err)
			}
			for _, spec := range file.Imports {
				if path, _ := strconv.Unquote(spec.Path.Value); !mayImport(pkg, path) {
					t.Errorf("%s must not import %s", name, path)
				}
			}
		}
	}
}
