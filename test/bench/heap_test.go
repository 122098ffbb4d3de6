package bench

import (
	"testing"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// shareMemory turns sharing on as a user does in an unchanged binary. Upstream ignores it.
func shareMemory(b *testing.B) { b.Setenv("REINFORM_SHARE_MEMORY", "true") }

func BenchmarkHeap(b *testing.B) {
	b.Run("pods", func(b *testing.B) { cacheHeap(b, load.JSONPods, sized(3000, 1000), 0) })
	b.Run("unstructured", func(b *testing.B) { cacheHeap(b, load.UnstructuredPods, scaled(2000), 0) })
}

func BenchmarkSharedHeap(b *testing.B) {
	shareMemory(b)
	b.Run("pods", func(b *testing.B) { cacheHeap(b, load.ProtobufPods, sized(50_000, 3000), 1) })
	b.Run("unstructured", func(b *testing.B) { cacheHeap(b, load.UnstructuredPods, scaled(5000), 0) })
	b.Run("workflows", func(b *testing.B) { cacheHeap(b, load.UnstructuredWorkflows, sized(3000, 180), 0) })
	b.Run("unrelated", func(b *testing.B) { cacheHeap(b, load.UnrelatedPods, sized(5000, 200), 0) })
}

func BenchmarkSharedList(b *testing.B) {
	shareMemory(b)
	b.Run("pods", func(b *testing.B) { wireLists(b, load.JSONPods, scaled(1000)) })
	b.Run("unstructured", func(b *testing.B) { wireLists(b, load.UnstructuredPods, scaled(600)) })
	b.Run("protobuf", func(b *testing.B) { wireLists(b, load.ProtobufPods, scaled(1000)) })
}

func BenchmarkSharedUpdate(b *testing.B) {
	shareMemory(b)
	b.Run("pods", func(b *testing.B) { wireUpdates(b, load.JSONPods, 250, 1) })
	b.Run("protobuf", func(b *testing.B) { wireUpdates(b, load.ProtobufPods, 500, 1) })
}

// cacheHeap weighs an informer after a streaming list, and again after rounds
// that update each object. Events are encoded as they are read, so that the
// process holds nothing else, and its resident memory is the informer's.
func cacheHeap(b *testing.B, route load.Route, objects, rounds int) {
	encoder := load.NewEncoder(route, objects)
	for b.Loop() {
		informer, wire := wiredInformer(b, route, true)
		audience, body := load.NewAudience(1), wire.OpenWatch()
		base := measure.Held().Heap
		weigh := func(unit string) { b.ReportMetric((measure.Live()-base)/float64(objects), unit) }
		go encoder.Stream(body.Send)
		finish := syncAudience(b, informer, audience, objects)
		weigh("synced-B")
		for round := range rounds {
			deliver(b, audience, objects, func() { encoder.Updates(round+1, body.Send) })
			weigh("updated-B")
		}
		b.ReportMetric(measure.PeakResident(), "resident-B")
		finish()
	}
}
