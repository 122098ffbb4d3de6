package suites

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A state is how a test ended. The first four are test2json's actions.
type state string

const (
	unfinished state = "run"
	passed     state = "pass"
	failed     state = "fail"
	skipped    state = "skip"
	retried    state = "pass on a retry"
)

// A result is that of one test, subtest or Ginkgo spec.
type result struct {
	state  state
	isSpec bool
	output []byte
}

// An outcome is what one run of a test binary reported.
type outcome struct {
	exit    error
	output  []byte             // what belongs to no test
	results map[string]*result // by full name
}

func (s suite) run(t *testing.T, binary, workDir string, env []string) outcome {
	args := []string{"tool", "test2json", binary, "-test.v=test2json", "-test.paniconexit0", "-test.timeout=8m", "-test.skip=" + s.skipPattern()}
	report := filepath.Join(t.TempDir(), "ginkgo.json")
	if s.specs > 0 {
		args = append(args, "-ginkgo.no-color", "-ginkgo.json-report="+report, fmt.Sprint("-ginkgo.flake-attempts=", maxAttempts))
	}
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = workDir, append(os.Environ(), env...), &stderr
	events, err := cmd.Output()

	o := outcome{exit: err, output: stderr.Bytes(), results: map[string]*result{}}
	if err := o.addTests(events); err != nil {
		t.Fatalf("reading test2json's output: %v", err)
	}
	if s.specs > 0 {
		if err := o.addSpecs(report); err != nil {
			t.Errorf("reading Ginkgo's report: %v", err)
		}
	}
	return o
}

func (o *outcome) addTests(events []byte) error {
	for line := range bytes.Lines(events) {
		var event struct {
			Action       state
			Test, Output string
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return err
		}
		if event.Test == "" {
			o.output = append(o.output, event.Output...)
			continue
		}
		if o.results[event.Test] == nil {
			o.results[event.Test] = &result{state: unfinished}
		}
		r := o.results[event.Test]
		r.output = append(r.output, event.Output...)
		if slices.Contains([]state{passed, failed, skipped}, event.Action) {
			r.state = event.Action
		}
	}
	return nil
}

func (o *outcome) addSpecs(reportPath string) error {
	content, err := os.ReadFile(reportPath)
	if err != nil {
		return err
	}
	var reports []struct {
		SpecReports []struct {
			ContainerHierarchyTexts           []string
			LeafNodeType, LeafNodeText, State string
			NumAttempts                       int
			Failure                           struct{ Message string }
		}
	}
	if err := json.Unmarshal(content, &reports); err != nil {
		return err
	}
	for _, report := range reports {
		for i, spec := range report.SpecReports {
			if spec.LeafNodeType != "It" {
				continue
			}
			r := &result{state: failed, isSpec: true, output: []byte(spec.Failure.Message)}
			switch {
			case spec.State == "passed" && spec.NumAttempts > 1:
				r.state = retried
			case spec.State == "passed":
				r.state = passed
			case spec.State == "pending", spec.State == "skipped":
				r.state = skipped
			}
			// The number keeps apart specs that have the same text.
			o.results[fmt.Sprintf("spec %d: %s %s", i, strings.Join(spec.ContainerHierarchyTexts, " "), spec.LeafNodeText)] = r
		}
	}
	return nil
}
