package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/reinform/internal/decode"
	"example.com/reinform/test/internal/corpus"
)

func TestMain(m *testing.M) {
	if os.Getenv(jobVariable) != "" {
		main()
		return
	}
	goleak.VerifyTestMain(m)
}

const (
	pod    = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}`
	widget = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"a"}}`
)

func TestFormsOfInput(t *testing.T) {
	for input, want := range map[string][]string{
		pod:                       {"1 Pod true"},
		pod + "\n" + widget + pod: {"2 Pod true", "1 Widget.example.com false"},
		`{"apiVersion":"v1","kind":"List","items":[` + widget + "," + pod + `]}`: {"1 Widget.example.com false", "1 Pod true"},
		`{"apiVersion":"v1","kind":"PodList","items":[{"metadata":{}}]}` + pod:   {"2 Pod true"},
		`{"apiVersion":"example.com/v1","kind":"AllowList","metadata":{}}`:       {"1 AllowList.example.com false"},
	} {
		sets, err := readFile("-", strings.NewReader(input))
		var got []string
		for _, s := range sets {
			listed, updated, _ := s.encode()
			if bytes.Equal(listed[0], updated[0]) {
				t.Errorf("%s: an update changes nothing", input)
			}
			got = append(got, fmt.Sprint(len(listed), " ", s.name, " ", s.typed))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", input, got, err, want)
		}
	}
}

func TestBadInputIsExplained(t *testing.T) {
	for _, c := range []struct{ args, input, want string }{
		{"-f -", "", "standard input: there are no objects"},
		{"-f -", `{"kind":"List","items":[]}`, "there are no objects"},
		{"-f -", `{"kind":"List","items":{}}`, "the items of a List are not an array"},
		{"-f -", "apiVersion: v1\n", "not JSON, after 0 objects (use kubectl get -o json)"},
		{"-f -", pod + pod[:20], "cut short, after 1 objects"},
		{"-f -", "[" + pod + "]", "value 1 is not a JSON object"},
		{"-f -", pod + "null", "value 2 is not a JSON object"},
		{"-f -", `{"apiVersion":"v1","kind":"List","items":[{"metadata":{}}]}`, "object 1 lacks a kind"},
		{"-f -", `{"apiVersion":"v1","kind":"Pod"}`, "object 1, a Pod, has no metadata"},
		{"-f -", `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"},"spec":1}`, `object 1, "a", is not a valid Pod`},
		{"-f " + filepath.Join(t.TempDir(), "missing.json"), "", "missing.json: no such file"},
		{"-f " + t.TempDir(), "", "is a directory"},
		{"-f - -objects 5", pod, "do not go with -f"},
		{"pods.json", "", "name a file with -f"},
		{"-sets pods,nodes", "", `there is no set "nodes"`},
		{"-objects -1", "", "must be positive"},
	} {
		var stdout bytes.Buffer
		err := run(strings.Fields(c.args), strings.NewReader(c.input), &stdout, io.Discard)
		if err == nil || !strings.Contains(err.Error(), c.want) || stdout.Len() > 0 {
			t.Errorf("%s with %q: got %v and output %q, want %q", c.args, c.input, err, &stdout, c.want)
		}
	}
}

func TestOnlyUpstreamHasTheStockDecoder(t *testing.T) {
	for _, j := range []job{{Build: upstream, Typed: true}, {Build: upstream}, {Build: swapped, Typed: true}, {Build: sharing}} {
		before, _ := decode.Counts()
		decoder, err := newDecoder(j)
		if err == nil {
			_, err = decoder([]byte(pod))
		}
		if taken, _ := decode.Counts(); err != nil || (taken > before) == (j.Build == upstream) {
			t.Errorf("%+v: our decoder took %d objects, %v", j, taken-before, err)
		}
	}
}

func TestReportOnOwnObjects(t *testing.T) {
	var input, stdout, stderr bytes.Buffer
	runs := corpus.NewWorkflows(1, 40, 1)
	for i := range runs.Len() {
		run := runs.Workflow(i, 0)
		run.Kind, run.ManagedFields = "Run", nil
		if err := json.NewEncoder(&input).Encode(run); err != nil {
			t.Fatal(err)
		}
	}
	if err := run([]string{"-f", "-"}, &input, &stdout, &stderr); err != nil {
		t.Fatal(err)
	}
	savings := map[string]float64{}
	for line := range strings.Lines(stdout.String()) {
		var build string
		var heap, updated, saving float64
		if _, err := fmt.Sscanf(line, "unstructured %s %f %f %f×", &build, &heap, &updated, &saving); err == nil {
			savings[build] = saving
		}
	}
	if savings["upstream"] != 1 || savings["swapped"] == 0 || savings["sharing"] < 1.5*savings["swapped"] {
		t.Errorf("runs of one template should share well:\n%s", &stdout)
	}
	if !strings.Contains(stderr.String(), "--show-managed-fields") {
		t.Errorf("no hint about managedFields in %q", &stderr)
	}
}

func TestGeneratedSetsComeInTwoSizes(t *testing.T) {
	sets, err := generatedSets("pods,workflows,unrelated", 1)
	if err != nil || len(sets) != 6 {
		t.Fatalf("%d sets, %v", len(sets), err)
	}
	for i, s := range sets {
		if listed, updated, err := s.encode(); err != nil || len(listed) != 1+i%2*9 || len(updated) != len(listed) {
			t.Errorf("%s has %d and %d objects, %v", s.name, len(listed), len(updated), err)
		}
	}
}
