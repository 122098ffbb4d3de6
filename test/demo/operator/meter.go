package main

import (
	"runtime"
	"runtime/metrics"
	"time"

	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/demo/report"
)

// meter measures the process between reports, and leaves out its own CPU time.
type meter struct{ reportedCPU time.Duration }

// report collects garbage only once, so that tables in a sync.Pool are counted.
func (m *meter) report(store cache.Store) report.Operator {
	cpu, peakResident := usage()
	runtime.GC()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	r := report.Operator{CPU: cpu - m.reportedCPU, LiveHeap: live[0].Value.Uint64(), PeakResident: peakResident, Cached: report.Versions(store)}
	m.reportedCPU, _ = usage()
	return r
}
