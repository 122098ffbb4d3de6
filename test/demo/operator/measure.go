package main

import (
	"runtime"
	"runtime/metrics"

	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/demo/report"
)

// measure collects garbage once, which leaves the tables in a sync.Pool to be counted.
func measure(store cache.Store) report.Operator {
	var r report.Operator
	r.CPU, r.PeakResident = usage()
	runtime.GC()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	r.LiveHeap, r.Cached = live[0].Value.Uint64(), report.Versions(store)
	return r
}
