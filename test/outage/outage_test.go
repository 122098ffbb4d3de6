package outage

import (
	"flag"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"go.uber.org/goleak"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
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
	testOutage(t, fleet{network: loopback, pollEvery: 50 * time.Millisecond, someStartDown: true}, *realOutage)
}

func TestLongOutageOnFakeTime(t *testing.T) {
	for _, resume := range []bool{false, true} {
		t.Run(fmt.Sprint("ResumeWatches=", resume), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				testOutage(t, fleet{network: inMemory, pollEvery: time.Second, someStartDown: true, resumeWatches: resume}, 10*time.Minute)
			})
		})
	}
}

// Five resumes take at least 24.8 s, so they outlast this outage.
func TestResumeWatchesSavesTheListsOfAShortOutage(t *testing.T) {
	for _, resume := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			f := fleet{network: inMemory, pollEvery: time.Second, resumeWatches: resume}
			subjects := f.start(t)
			time.Sleep(time.Minute)
			for _, s := range subjects {
				s.endpoint.lists.Store(0)
				s.breakDown()
			}
			time.Sleep(20 * time.Second)
			f.heal(t, subjects)
			var asked, relists int
			for _, s := range subjects {
				asked += int(s.endpoint.lists.Load())
				relists += s.status(t).Relists
			}
			t.Logf("ResumeWatches=%t: %d lists asked for, %d complete relists", resume, asked, relists)
			if resume && asked > 0 || !resume && relists < informers/2 {
				t.Errorf("want none with ResumeWatches, and a relist by most informers without it")
			}
		})
	}
}

func testOutage(t *testing.T, f fleet, length time.Duration) {
	subjects := f.start(t)
	for _, s := range subjects {
		s.breakDown()
	}
	f.waitUntil(t, subjects, "it reports the failure", func(s *subject) bool { return s.status(t).LastError != nil })

	if f.resumeWatches {
		// Each informer's first list leaves an idle connection, so the level settles only after
		// five resumes and the backoff before the list, which take at most 101 s.
		time.Sleep(2 * time.Minute)
	}
	early := lowestLevel(subjects, f.pollEvery)
	for _, s := range subjects {
		s.endpoint.requests.Store(0)
	}
	began := time.Now()
	time.Sleep(length)
	late := lowestLevel(subjects, f.pollEvery)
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

	f.heal(t, subjects)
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
