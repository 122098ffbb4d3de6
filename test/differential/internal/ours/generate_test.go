package ours

import (
	"bytes"
	"flag"
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated files")

func TestKitIsUpstreamsWithOurImport(t *testing.T) {
	sources, err := filepath.Glob("../upstream/kit*.go")
	if err != nil || len(sources) == 0 {
		t.Fatalf("no source files: %v", err)
	}
	rewrite := strings.NewReplacer("package upstream", "package ours", "k8s.io/client-go/tools/cache", "example.com/reinform/cache")
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		header := "// Code generated from " + filepath.ToSlash(source) + " by go generate. DO NOT EDIT.\n\n"
		want, err := format.Source([]byte(header + rewrite.Replace(string(text))))
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(source)
		if *update {
			if err := os.WriteFile(name, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(name); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run go generate", name)
		}
	}
}
