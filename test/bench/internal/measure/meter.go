// Package measure takes the figures that the benchmarks report: process CPU
// time, allocations, live memory and percentiles. All of them cover the whole
// process, so work on an implementation's own goroutines is counted.
package measure

import (
	"math"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// Reporter is the part of testing.B that receives figures.
type Reporter interface {
	ReportMetric(n float64, unit string)
}

// Meter adds up the cost of spans of work and leaves out what lies between
// them. The zero value is ready to use.
type Meter struct {
	ops            int
	wall, cpu      time.Duration
	mallocs, bytes uint64
}

// Span runs work, which performs ops operations, and adds its cost.
func (m *Meter) Span(ops int, work func()) {
	// ReadMemStats stops the world. That also makes the kernel book the time of
	// threads on other cores, which it otherwise does only at its next tick.
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	cpu, start := cpuTime(), time.Now()
	work()
	m.wall += time.Since(start)
	runtime.ReadMemStats(&after)
	m.cpu += cpuTime() - cpu
	m.mallocs += after.Mallocs - before.Mallocs
	m.bytes += after.TotalAlloc - before.TotalAlloc
	m.ops += ops
}

// CPU returns the process CPU time per operation, in nanoseconds.
func (m *Meter) CPU() float64 { return float64(m.cpu) / float64(m.ops) }

// Wall returns the elapsed time per operation, in nanoseconds.
func (m *Meter) Wall() float64 { return float64(m.wall) / float64(m.ops) }

// Report reports the costs per operation, and the rate by the wall clock.
func (m *Meter) Report(r Reporter) {
	ops := float64(m.ops)
	r.ReportMetric(m.Wall(), "ns/op")
	r.ReportMetric(m.CPU(), "cpu-ns/op")
	r.ReportMetric(ops/m.wall.Seconds(), "ops/s")
	r.ReportMetric(float64(m.mallocs)/ops, "mallocs/op")
	r.ReportMetric(float64(m.bytes)/ops, "alloc-B/op")
}

func cpuTime() time.Duration {
	used := usage()
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func usage() (used syscall.Rusage) {
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		panic("reading the process's use of resources: " + err.Error())
	}
	return used
}

// Percentile returns, in nanoseconds, the smallest sample that at least p
// percent of the samples do not exceed. It sorts samples.
func Percentile(samples []time.Duration, p float64) float64 {
	slices.Sort(samples)
	rank := int(math.Ceil(p * float64(len(samples)) / 100))
	return float64(samples[max(rank, 1)-1])
}
