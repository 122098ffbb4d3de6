package faults

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// choice names the variable that chooses a fault. All are compiled in at once, to build only once.
	choice = "REINFORM_PLANTED_FAULT"
	// mismatch is what the harness says when it has found a difference, and not merely crashed.
	mismatch = "the transcripts differ"
	// histories is the size of the batch that CI runs.
	histories = "-histories=500"
)

func TestHarnessCatchesPlantedFaults(t *testing.T) {
	harness := filepath.Join(t.TempDir(), "harness.exe")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlay(t, faults), "-o", harness, "../differential")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("the library does not build with the faults of faults_test.go, so one needs updating: %v\n%s", err, output)
	}
	run := func(fault, test string) (string, error) {
		command := exec.CommandContext(t.Context(), harness, "-test.run="+test, histories, "-rapid.shrinktime=0", "-test.timeout=5m")
		command.Env = append(os.Environ(), choice+"="+fault)
		output, err := command.CombinedOutput()
		return string(output), err
	}

	if output, err := run("", "^TestHistories"); err != nil {
		t.Fatalf("the harness fails with no fault chosen, so a catch would prove nothing: %v\n%s", err, output)
	}
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			test := "^TestHistories$"
			if f.paged {
				test = "^TestHistoriesWithPagePolicy$"
			}
			output, err := run(f.name, test)
			_, difference, shown := strings.Cut(output, "--- then upstream:")
			if err == nil || !shown || !strings.Contains(output, mismatch) {
				t.Fatalf("not caught: %v\n%s", err, output)
			}
			t.Log("upstream:" + difference)
		})
	}
}

// overlay writes the patched files, and returns the path of an overlay that puts them in the build.
func overlay(t *testing.T, faults []fault) string {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, f := range faults {
		path := filepath.Join(root, f.file)
		if _, read := texts[path]; !read {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatalf("the fault %q no longer applies: %v", f.name, err)
			}
			texts[path] = string(source)
		}
		if n := strings.Count(texts[path], f.old); n != 1 {
			t.Errorf("the fault %q no longer applies: %s has %q %d times, not once", f.name, f.file, f.old, n)
		}
		planted := strings.NewReplacer("OLD", f.old, "FAULT", fmt.Sprintf("(plantedFault == %q)", f.name)).Replace(f.with)
		texts[path] = strings.Replace(texts[path], f.old, planted, 1)
		folder := filepath.Dir(path)
		texts[filepath.Join(folder, "planted_fault.go")] = fmt.Sprintf("package %s\nimport \"os\"\nvar plantedFault = os.Getenv(%q)\n", filepath.Base(folder), choice)
	}
	if t.Failed() {
		t.FailNow()
	}

	folder, replacements := t.TempDir(), map[string]string{}
	write := func(name string, content []byte) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for path, text := range texts {
		replacements[path] = write(fmt.Sprint(len(replacements), ".go"), []byte(text))
	}
	description, err := json.Marshal(map[string]map[string]string{"Replace": replacements})
	if err != nil {
		t.Fatal(err)
	}
	return write("overlay.json", description)
}
