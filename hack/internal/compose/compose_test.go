package compose

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"example.com/reinform/hack/internal/release"
)

func TestRuntime(t *testing.T) {
	sources := fstest.MapFS{}
	for name, text := range map[string]string{
		"cache/a.go":          "package cache\r\n\r\nimport (\r\n\t\"example.com/reinform/pager\"\r\n\t\"k8s.io/api\"\r\n\t\"example.com/reinform/internal/table\"\r\n)\r\n",
		"cache/a_test.go":     "package cache\n",
		"cache/testdata/x.go": "package x\n",
		"cache/v36.go":        "//go:build clientgo_v36\n\npackage cache\n",
		"cache/v37.go":        "//go:build !clientgo_v36 && !clientgo_v38\n\npackage cache\n",
		"cache/extended.go":   "//go:build !reinform_upstream_interfaces\n\npackage cache\n",
		"cache/race.go":       "//go:build race && !clientgo_v38\n\npackage cache\n",
		"internal/table/t.go": "package table\n",
		"reflector/r.go":      "package reflector\n",
	} {
		sources[name] = &fstest.MapFile{Data: []byte(text)}
	}
	files, err := Runtime(sources, release.Supported[0], Upstream)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for name, data := range files {
		got[name] = string(data)
	}
	want := map[string]string{
		"tools/cache/a.go":                "package cache\n\nimport (\n\t\"k8s.io/api\"\n\t\"k8s.io/client-go/tools/cache/internal/table\"\n\t\"k8s.io/client-go/tools/pager\"\n)\n",
		"tools/cache/v36.go":              "package cache\n",
		"tools/cache/race.go":             "//go:build race\n\npackage cache\n",
		"tools/cache/internal/table/t.go": "package table\n",
		"tools/cache/reflector/r.go":      "package reflector\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestResolveTags(t *testing.T) {
	const dropped = "dropped"
	for expr, want := range map[string]string{
		"yes":                    "",
		"!no && yes":             "",
		"linux || yes":           "",
		"no":                     dropped,
		"linux && !yes":          dropped,
		"no || !yes":             dropped,
		"no || !linux":           "//go:build !linux\n",
		"(a || b) && (c && yes)": "//go:build (a || b) && c\n",
	} {
		got, applies, err := resolveTags("//go:build "+expr+"\n", map[string]bool{"yes": true, "no": false})
		if !applies {
			got = dropped
		}
		if err != nil || got != want {
			t.Errorf("%s gives %q, %v; want %q", expr, got, err, want)
		}
	}
}
