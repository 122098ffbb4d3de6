package measure

import (
	"math"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"
)

// Footprint is what a process holds: bytes of live heap and of stacks, and
// goroutines.
type Footprint struct {
	Heap, Stack, Goroutines float64
}

// Held waits until all other goroutines are blocked or gone, and returns what
// the process then holds. It waits on the scheduler's state and not for a fixed
// time, so a busy machine gives the same answer.
func Held() Footprint {
	settle()
	// One cycle only moves a sync.Pool's contents aside, and only halves a stack.
	var stats runtime.MemStats
	for last := uint64(math.MaxUint64); ; last = stats.StackInuse {
		runtime.GC()
		runtime.ReadMemStats(&stats)
		if stats.StackInuse >= last {
			break
		}
	}
	return Footprint{float64(stats.HeapAlloc), float64(stats.StackInuse), float64(runtime.NumGoroutine())}
}

// Since returns the growth from an earlier footprint, shared among n units.
func (f Footprint) Since(earlier Footprint, n int) Footprint {
	per := func(now, then float64) float64 { return max(now-then, 0) / float64(n) }
	return Footprint{per(f.Heap, earlier.Heap), per(f.Stack, earlier.Stack), per(f.Goroutines, earlier.Goroutines)}
}

// Report reports heap and stack together, the stack alone, and goroutines.
func (f Footprint) Report(r Reporter) {
	r.ReportMetric(f.Heap+f.Stack, "held-B")
	r.ReportMetric(f.Stack, "stack-B")
	r.ReportMetric(f.Goroutines, "goroutines")
}

func settle() {
	busy := []metrics.Sample{
		{Name: "/sched/goroutines/runnable:goroutines"},
		{Name: "/sched/goroutines/running:goroutines"},
	}
	deadline := time.Now().Add(time.Minute)
	// The counts are approximate, so one quiet sample is not trusted.
	for quiet := 0; quiet < 5; quiet++ {
		time.Sleep(time.Millisecond)
		metrics.Read(busy)
		if busy[0].Value.Uint64()+busy[1].Value.Uint64() > 1 {
			quiet = -1
		}
		if time.Now().After(deadline) {
			panic("goroutines are still busy a minute after the work ended")
		}
	}
}

// Live returns the bytes of heap that one collection leaves. Unlike Held, it
// counts what a sync.Pool in use holds, such as a lookup table.
func Live() float64 {
	runtime.GC()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return float64(live[0].Value.Uint64())
}

// PeakResident returns the most memory that the process has had resident, in bytes.
func PeakResident() float64 {
	peak := float64(usage().Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

// Peak is the largest live heap among the moments at which it was sampled.
// The zero value is ready to use, from any goroutine.
type Peak struct {
	mu    sync.Mutex
	bytes float64
}

// Sample collects garbage and records the heap that is left.
func (p *Peak) Sample() {
	live := Live()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bytes = max(p.bytes, live)
}

// Reset forgets the samples so far.
func (p *Peak) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bytes = 0
}

// Over returns the peak as a multiple of the steady heap, both counted from base.
func (p *Peak) Over(base, steady Footprint) float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return (p.bytes - base.Heap) / (steady.Heap - base.Heap)
}
