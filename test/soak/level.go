package main

import (
	"fmt"
	"math"
	"runtime"
	"time"
)

// What a level may exceed the early one by. The heap's covers the drift in the
// number of objects, and is 10 bytes for each of 100,000 controller starts.
const (
	heapSlack      = 1 << 20
	goroutineSlack = 2
)

// level is what the process holds while the load is paused.
type level struct {
	heap       uint64
	goroutines int
}

// measureLevel takes the least of a few samples, to leave out a resync under way
// and the workers that stay for a moment after it.
func measureLevel() level {
	l := level{math.MaxUint64, math.MaxInt}
	for range 10 {
		time.Sleep(40 * time.Millisecond)
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		l = level{min(l.heap, memory.HeapAlloc), min(l.goroutines, runtime.NumGoroutine())}
	}
	return l
}

func (l level) grownSince(early level) error {
	if l.heap > early.heap+heapSlack || l.goroutines > early.goroutines+goroutineSlack {
		return fmt.Errorf("grew from %v to %v", early, l)
	}
	return nil
}

func (l level) String() string {
	return fmt.Sprintf("heap %.2f MiB, %d goroutines", float64(l.heap)/(1<<20), l.goroutines)
}
