package cache

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// detectorOutcome edits an object some time after it was added, and returns the
// detector's panic and output.
func detectorOutcome(t *testing.T, editAfter time.Duration) (panicked any, printed string) {
	out, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = out

	synctest.Test(t, func(*testing.T) {
		detector := &copyingMutationDetector{name: "things"}
		obj := &metav1.PartialObjectMetadata{}
		detector.AddObject("not a runtime.Object")
		detector.AddObject(obj)
		stop := make(chan struct{})
		go func() {
			defer func() { panicked = recover() }()
			detector.Run(stop)
		}()
		time.Sleep(editAfter)
		detector.checkMu.Lock() // for the race detector's sake
		obj.Name = "edited"
		detector.checkMu.Unlock()
		time.Sleep(2 * time.Second)
		close(stop)
	})
	text, err := os.ReadFile(out.Name())
	if err != nil {
		t.Fatal(err)
	}
	return panicked, string(text)
}

func TestMutationDetectorWatchesForTwoGenerations(t *testing.T) {
	for _, editAfter := range []time.Duration{0, time.Minute, 4 * time.Minute} {
		panicked, printed := detectorOutcome(t, editAfter)
		if panicked != "cache things modified" || !strings.HasPrefix(printed, "CACHE things[0] ALTERED!\n") || !strings.Contains(printed, "edited") {
			t.Errorf("edit after %v: panic %v, output %q", editAfter, panicked, printed)
		}
	}
	if panicked, printed := detectorOutcome(t, 5*time.Minute); panicked != nil || printed != "" {
		t.Errorf("the object is still watched after 5 minutes: panic %v, output %q", panicked, printed)
	}
}
