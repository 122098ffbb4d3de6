package bench

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// burstFor returns how many objects to cache and how many updates to send in a
// round, so that a round takes upstream about a second at most.
func burstFor(handlers int) (objects, updates int) {
	updates = scaled(min(10_000, 500_000/handlers))
	return updates / 2, updates
}

// updateRounds sends bursts of updates to a shared informer, and calls prepare before each.
func updateRounds(b *testing.B, audience *load.Audience, prepare func()) {
	objects, n := burstFor(len(audience.Handlers))
	source, events := listed(objects), load.Updates(objects, n)
	defer syncAudience(b, newInformer(source), audience, objects)()
	var meter measure.Meter
	for b.Loop() {
		prepare()
		burst(b, &meter, source, audience, events)
	}
	meter.Report(b)
}

func BenchmarkUpdate(b *testing.B) {
	sizes(b, "handlers", func(b *testing.B, handlers int) {
		updateRounds(b, load.NewAudience(handlers), func() {})
	}, 1, 10, 100, 1000)
}

// Each handler adds the object's key to its own work queue, as a controller
// does. The queues are emptied between rounds, outside the measurement.
func BenchmarkUpdateEnqueue(b *testing.B) {
	audience := load.NewAudience(100)
	objects, _ := burstFor(len(audience.Handlers))
	var queues []*workqueue.Typed[string]
	for i := range audience.Handlers {
		queue := workqueue.NewTyped[string]()
		defer queue.ShutDown()
		queues = append(queues, queue)
		audience.Handlers[i].Work = func(obj any) {
			key, err := cache.MetaNamespaceKeyFunc(obj)
			if err != nil {
				b.Error(err)
			}
			queue.Add(key)
		}
	}
	drain := func() {
		for _, queue := range queues {
			wantCount(b, "queued keys", queue.Len(), objects)
			for range objects {
				key, _ := queue.Get()
				queue.Done(key)
			}
		}
	}
	updateRounds(b, audience, drain)
	drain()
}

// A real watch hands over its events one at a time. The sender's cost is included.
func BenchmarkUpdateUnbuffered(b *testing.B) {
	objects, n := burstFor(1)
	source, events, audience := listed(objects), load.Updates(objects, n), load.NewAudience(1)
	defer syncAudience(b, newInformer(source), audience, objects)()
	feed := make(chan watch.Event)
	source.Serve(feed)
	var meter measure.Meter
	for b.Loop() {
		meter.Span(n, func() {
			deliver(b, audience, n, func() {
				for _, event := range events {
					feed <- event
				}
			})
		})
	}
	meter.Report(b)
}

func BenchmarkAddAndDelete(b *testing.B) {
	objects, _ := burstFor(1)
	passing := load.ConfigMaps(2*objects, 2)[objects:]
	events := append(load.Events(watch.Added, passing), load.Events(watch.Deleted, passing)...)
	source, audience := listed(objects), load.NewAudience(1)
	informer := newInformer(source)
	defer syncAudience(b, informer, audience, objects)()
	var meter measure.Meter
	for b.Loop() {
		burst(b, &meter, source, audience, events)
	}
	wantCount(b, "cached objects", len(informer.GetStore().ListKeys()), objects)
	meter.Report(b)
}

func BenchmarkUnsharedUpdate(b *testing.B) {
	objects, n := burstFor(1)
	source, events, audience := listed(objects), load.Updates(objects, n), load.NewAudience(1)
	_, controller := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source, ObjectType: &corev1.ConfigMap{}, Handler: &audience.Handlers[0], Indexers: byNamespace(),
	})
	var stop func()
	deliver(b, audience, objects, func() { stop = start(b, controller) })
	var meter measure.Meter
	for b.Loop() {
		burst(b, &meter, source, audience, events)
	}
	stop()
	check(b, audience.Verify())
	meter.Report(b)
}
