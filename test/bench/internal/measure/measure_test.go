package measure

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const megabyte = 1 << 20

type figures map[string]float64

func (f figures) ReportMetric(n float64, unit string) { f[unit] = n }

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if got < 0.9*want || got > 1.1*want {
		t.Errorf("%s = %v, want about %v", what, got, want)
	}
}

func blocks(n, size int) [][]byte {
	made := make([][]byte, n)
	for i := range made {
		made[i] = make([]byte, size)
	}
	return made
}

func TestMeterCountsOtherGoroutinesAndOnlyInsideSpans(t *testing.T) {
	var meter Meter
	for range 2 {
		blocks(5000, 1024)
		meter.Span(1000, func() {
			var wg sync.WaitGroup
			wg.Go(func() { blocks(3000, 1024) })
			wg.Wait()
		})
	}
	got := figures{}
	meter.Report(got)
	near(t, "allocations", got["mallocs/op"], 3)
	near(t, "bytes", got["alloc-B/op"], 3*1024)
}

func TestHeldCountsWhatIsLive(t *testing.T) {
	base := Held()
	kept := blocks(8, megabyte)
	blocks(8, megabyte)
	release := make(chan struct{})
	defer close(release)
	for range 4 {
		go func() { <-release }()
		go runtime.Gosched()
	}
	got := Held().Since(base, 4)
	near(t, "heap", got.Heap, 2*megabyte)
	near(t, "goroutines", got.Goroutines, 1)
	runtime.KeepAlive(kept)
}

func TestPeakRemembersTheLargestSample(t *testing.T) {
	var peak Peak
	base := Held()
	kept, passing := blocks(8, megabyte), blocks(16, megabyte)
	peak.Sample()
	runtime.KeepAlive(passing)
	peak.Sample()
	near(t, "peak over steady", peak.Over(base, Held()), 3)
	runtime.KeepAlive(kept)
}

func TestPercentile(t *testing.T) {
	var samples []time.Duration
	for i := 200; i > 0; i-- {
		samples = append(samples, time.Duration(i))
	}
	for p, want := range map[float64]float64{0: 1, 50: 100, 99: 198, 99.9: 200} {
		if got := Percentile(samples, p); got != want {
			t.Errorf("p%v = %v, want %v", p, got, want)
		}
	}
}
