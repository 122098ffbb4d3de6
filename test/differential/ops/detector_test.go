package ops

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const detectorVariable = "KUBE_CACHE_MUTATION_DETECTOR"

// printedBy returns what act writes to standard output, and what it returns.
func printedBy(path string, act func() string) string {
	file, err := os.Create(path)
	must(err)
	defer file.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = file
	result := act()
	printed, err := os.ReadFile(path)
	must(err)
	return string(printed) + result
}

func TestMutationDetector(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stdout")
	check(t, func(p *pair) {
		detector := p.construct(nil, "NewCacheMutationDetector", "things")
		objects := append(p.objects(), p.thing())
		for _, obj := range objects {
			p.call(detector, "AddObject", obj)
		}
		run := func(lasts time.Duration) (outcome string) {
			p.compare("Run", func(s *side) string {
				stop := make(chan struct{})
				defer time.AfterFunc(lasts, func() { close(stop) }).Stop()
				outcome = printedBy(path, func() string {
					result, _ := attempt(s, func(s *side) string { return showAll(s.do(detector, "Run", stop), false) })
					return result
				})
				return outcome
			})
			return outcome
		}
		run(1500 * time.Millisecond)
		objects[len(objects)-1].(*thing).Name = "edited"
		if caught := strings.Contains(run(time.Second/2), "ALTERED"); caught != (os.Getenv(detectorVariable) == "true") {
			p.Fatalf("caught the edit: %v", caught)
		}
	})
}

// The variable is read when a process starts.
func TestMutationDetectorEnabled(t *testing.T) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestMutationDetector$", "-test.v", "-rapid.checks=20")
	child.Env = append(os.Environ(), detectorVariable+"=true", "GORACE=atexit_sleep_ms=0")
	if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Errorf("%v\n%s", err, output)
	}
}
