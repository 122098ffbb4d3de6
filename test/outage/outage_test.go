package outage

import (
	"context"
	"flag"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"go.uber.org/goleak"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

const (
	informers     = 80
	objectsBefore = 10
	objectsAfter  = 15
)

var realOutage = flag.Duration("outage", 10*time.Second, "length of the outage on loopback")

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	// The default handlers sleep under a global lock, on real time.
	utilruntime.ErrorHandlers = nil
	goleak.VerifyTestMain(m)
}

func TestOutageOnLoopback(t *testing.T) {
	testOutage(t, loopback, *realOutage, 50*time.Millisecond)
}

func TestLongOutageOnFakeTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { testOutage(t, inMemory, 10*time.Minute, time.Second) })
}

func testOutage(t *testing.T, network network, length, pollEvery time.Duration) {
	waitUntil := func(what string, holds func(*subject) bool, subjects []*subject) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
		defer cancel()
		for _, s := range subjects {
			if wait.PollUntilContextCancel(ctx, pollEvery, true, func(context.Context) (bool, error) { return holds(s), nil }) != nil {
				t.Fatalf("%s: waiting until %s: status %+v", s.name, what, s.status(t))
			}
		}
	}
	subjects := make([]*subject, informers)
	for i := range subjects {
		subjects[i] = startSubject(t, network, i)
	}
	waitUntil("it has synced or failed", func(s *subject) bool { return s.informer.HasSynced() || s.endpoint.failing.Load() }, subjects)
	for _, s := range subjects {
		s.breakDown()
	}
	waitUntil("it reports the failure", func(s *subject) bool { return s.status(t).LastError != nil }, subjects)

	early := lowestLevel(subjects, pollEvery)
	for _, s := range subjects {
		s.endpoint.requests.Store(0)
	}
	began := time.Now()
	time.Sleep(length)
	late := lowestLevel(subjects, pollEvery)
	lasted, total := time.Since(began), int64(0)
	for _, s := range subjects {
		requests := s.endpoint.requests.Load()
		total += requests
		if limit := requestLimit(lasted); requests == 0 || requests > limit {
			t.Errorf("%s: %d requests in %v, want 1 to %d", s.name, requests, lasted, limit)
		}
	}
	t.Logf("%d requests in %v\nearly: %+v\nlate:  %+v", total, lasted.Round(time.Second), early, late)
	// The margins cover requests in flight; ten informers share each fault and way to list.
	if late.heapKiB > early.heapKiB+512 || late.goroutines > early.goroutines+8 || late.connections > early.connections+4 {
		t.Error("heap, goroutines or connections grew during the outage")
	}

	for _, s := range subjects {
		s.endpoint.failing.Store(false)
	}
	healed := time.Now()
	waitUntil("it has recovered", func(s *subject) bool {
		status := s.status(t)
		return status.Synced && status.LastError == nil && status.Objects == objectsAfter
	}, subjects)
	t.Logf("all recovered within %v", time.Since(healed).Round(time.Second))
}

// requestLimit is what a backoff from 0.8 s to 30 s allows, if every attempt
// tries a stream and then a list.
func requestLimit(period time.Duration) int64 {
	attempts := int64(1)
	for delay := 800 * time.Millisecond; period > 0; delay = min(2*delay, 30*time.Second) {
		period -= delay
		attempts++
	}
	return 2 * attempts
}

// level covers clients and servers alike, since they share the process.
type level struct {
	heapKiB     uint64
	goroutines  int
	connections int64
}

// lowestLevel takes the least of a few samples, to leave out requests in flight.
func lowestLevel(subjects []*subject, pause time.Duration) level {
	var lowest level
	for i := range 6 {
		time.Sleep(pause)
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		now := level{heapKiB: memory.HeapAlloc >> 10, goroutines: runtime.NumGoroutine()}
		for _, s := range subjects {
			now.connections += s.endpoint.connections.Load()
		}
		if i == 0 {
			lowest = now
		}
		lowest = level{min(lowest.heapKiB, now.heapKiB), min(lowest.goroutines, now.goroutines), min(lowest.connections, now.connections)}
	}
	return lowest
}
