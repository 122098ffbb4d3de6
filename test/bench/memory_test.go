package bench

import (
	"runtime"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

func BenchmarkIdleHandler(b *testing.B) { idleHandlers(b, 5000) }

// idleHandlers adds n handlers to a running informer of one object, weighs
// them, and sends them all some updates.
func idleHandlers(b *testing.B, n int) {
	const updates = 20
	var adding, updating measure.Meter
	for b.Loop() {
		source, audience := listed(1), load.NewAudience(n)
		informer := newInformer(source)
		stop := start(b, informer)
		awaitSync(b, informer)
		base := measure.Held()
		adding.Span(n, func() { deliver(b, audience, 1, func() { register(b, informer, audience) }) })
		measure.Held().Since(base, n).Report(b)
		burst(b, &updating, source.Open(), audience, load.Updates(1, updates))
		stop()
		check(b, audience.Verify())
	}
	adding.Report(b)
	b.ReportMetric(updating.CPU()/float64(n), "callback-cpu-ns")
}

func BenchmarkIdleInformer(b *testing.B) { idleInformers(b, 1000) }

// idleInformers starts n informers with no objects and no handlers, and weighs
// them while they watch.
func idleInformers(b *testing.B, n int) {
	var meter measure.Meter
	for b.Loop() {
		sources, informers, stops := make([]*load.Source, n), make([]cache.SharedInformer, n), make([]func(), n)
		for i := range sources {
			sources[i] = listed(0)
			sources[i].Open()
		}
		base := measure.Held()
		meter.Span(n, func() {
			for i, source := range sources {
				informers[i] = newInformer(source)
				stops[i] = start(b, informers[i])
			}
			for _, informer := range informers {
				awaitSync(b, informer)
			}
		})
		measure.Held().Since(base, n).Report(b)
		for _, stop := range stops {
			stop()
		}
	}
	meter.Report(b)
}

// The updates are made beforehand and kept alive, so only the backlog is weighed.
func BenchmarkBlockedHandlers(b *testing.B) {
	const objects = 1000
	events := load.Updates(objects, 100_000) // also under -short, or the blocked goroutines would outweigh the backlog
	for b.Loop() {
		source, blocked, witness := listed(objects), load.NewAudience(100), load.NewAudience(1)
		var blocking atomic.Bool
		release := make(chan struct{})
		for i := range blocked.Handlers {
			blocked.Handlers[i].Work = func(any) {
				if blocking.Load() {
					<-release
				}
			}
		}
		informer := newInformer(source)
		finish := syncAudience(b, informer, witness, objects)
		deliver(b, blocked, objects, func() { register(b, informer, blocked) })
		feed := source.Open()
		listedObjects := informer.GetStore().List()

		base := measure.Held()
		blocking.Store(true)
		deliver(b, blocked, len(events), func() {
			deliver(b, witness, len(events), func() { feed.Send(events...) })
			b.ReportMetric(measure.Held().Since(base, 1).Heap, "blocked-B")
			blocking.Store(false)
			close(release)
		})
		b.ReportMetric(measure.Held().Since(base, 1).Heap, "drained-B")

		runtime.KeepAlive(listedObjects)
		finish()
		check(b, blocked.Verify())
	}
	runtime.KeepAlive(events)
}

// The indexes are by namespace, by UID, and a coarse one with ten values. Keys
// are weighed, objects are not.
func BenchmarkStoreBytes(b *testing.B) {
	objects := load.ConfigMaps(100_000, 1)
	for b.Loop() {
		indexers := byNamespace()
		indexers["unique"] = func(obj any) ([]string, error) {
			return []string{string(obj.(*corev1.ConfigMap).UID)}, nil
		}
		indexers["coarse"] = func(obj any) ([]string, error) {
			name := obj.(*corev1.ConfigMap).Name
			return []string{name[len(name)-1:]}, nil
		}
		base := measure.Held()
		store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, indexers)
		for _, object := range objects {
			check(b, store.Add(object))
		}
		b.ReportMetric(measure.Held().Since(base, len(objects)).Heap, "held-B")
		wantCount(b, "unique values", len(store.ListIndexFuncValues("unique")), len(objects))
		wantCount(b, "coarse values", len(store.ListIndexFuncValues("coarse")), 10)
	}
	runtime.KeepAlive(objects)
}

// Most stores in a large process are nearly empty. The object is not weighed.
func BenchmarkSmallStoreBytes(b *testing.B) {
	object := load.ConfigMaps(1, 1)[0]
	for b.Loop() {
		stores := make([]cache.Indexer, 5000)
		base := measure.Held()
		for i := range stores {
			stores[i] = cache.NewIndexer(cache.MetaNamespaceKeyFunc, byNamespace())
			check(b, stores[i].Add(object))
		}
		b.ReportMetric(measure.Held().Since(base, len(stores)).Heap, "held-B")
		runtime.KeepAlive(stores)
	}
}
