package main

import (
	"os"
	"strings"
	"testing"
)

func output(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), args, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestReport(t *testing.T) {
	out := output(t, "-patch", "v0.36.6", "v0.37.4")
	for _, want := range []string{
		"added cache.NewTypedSharedIndexInformer (name)",
		"tools/cache/informer_metrics.go ",
		"+++ new/tools/cache/shared_informer.go",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	if out := output(t, "v0.37.4", "v0.37.4"); !strings.Contains(out, ": 0 differences") || !strings.Contains(out, "no differences") {
		t.Errorf("a version differs from itself:\n%s", out)
	}
}

func TestFingerprintsAreUpstreams(t *testing.T) {
	stored, err := os.ReadFile("../internal/release/fingerprints.txt")
	if err != nil {
		t.Fatal(err)
	}
	// The files of v0.37.4 are those of v0.37.0.
	fresh := strings.ReplaceAll(output(t, "-fingerprints", "v0.37.4"), "v0.37.4", "v0.37.0")
	if fresh == "" || !strings.Contains(string(stored), fresh) {
		t.Errorf("fingerprints.txt lacks:\n%s", fresh)
	}
}
