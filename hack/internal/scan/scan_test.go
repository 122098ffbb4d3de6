package scan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/tree"
)

// In testdata/build.txtar, a comment on each line that the scan must report
// says what it is: "// breaks", "// around" or "// call".
func TestBuild(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/build.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for name, method := range map[string]string{"upstream": "", "swapped": Method + "(int) error"} {
		t.Run(name, func(t *testing.T) {
			top, files := t.TempDir(), tree.Tree{}
			var want []string
			for _, file := range archive.Files {
				files[file.Name] = []byte(strings.ReplaceAll(string(file.Data), "/*method*/", method))
				for i, line := range strings.Split(string(file.Data), "\n") {
					if _, mark, marked := strings.Cut(line, " // "); marked {
						want = append(want, fmt.Sprintf("%s:%d %s", filepath.Join(top, file.Name), i+1, mark))
					}
				}
			}
			if err := tree.Update(top, nil, files); err != nil {
				t.Fatal(err)
			}
			dir := filepath.Join(top, "user")
			run := gocmd.Go{Dir: dir, Env: []string{"GOWORK=off", "GOPROXY=off"}}
			result, err := Build(t.Context(), run, []Module{{Path: "example.com/user", Dir: dir}})
			if err != nil {
				t.Fatal(err)
			}

			var got []string
			for _, hazard := range result.Hazards {
				mark := "breaks"
				if strings.Contains(hazard.Reason, "around") {
					mark = "around"
				}
				got = append(got, fmt.Sprintf("%s:%d %s", hazard.Position.Filename, hazard.Position.Line, mark))
			}
			for _, call := range result.Calls {
				got = append(got, fmt.Sprintf("%s:%d call", call.Filename, call.Line))
			}
			slices.Sort(got)
			slices.Sort(want)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			if !slices.Equal(result.Unread, []string{"example.com/missing"}) {
				t.Errorf("unread: %q", result.Unread)
			}

			if err := tree.WriteFile(filepath.Join(top, "client-go/tools/cache/cache.go"), []byte("package cache\n")); err != nil {
				t.Fatal(err)
			}
			if _, err := Build(t.Context(), run, []Module{{Path: "example.com/user", Dir: dir}}); err == nil {
				t.Error("a tools/cache without the interface passed for a safe build")
			}
		})
	}
}
