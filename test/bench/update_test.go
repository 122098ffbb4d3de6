package bench

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// burstFor returns how many objects to cache and how many updates to send in a
// round, so that a round takes upstream a fraction of a second.
func burstFor(handlers int) (objects, updates int) {
	updates = scaled(min(10_000, 200_000/handlers))
	return updates / 2, updates
}

// updateRounds sends bursts of updates to a shared informer, and calls prepare before each.
func updateRounds(b *testing.B, audience *load.Audience, prepare func()) {
	objects, n := burstFor(len(audience.Handlers))
	source, events := listed(objects), load.Updates(objects, n)
	defer syncAudience(b, newInformer(source), audience, objects)()
	feed := source.Open()
	var meter measure.Meter
	for b.Loop() {
		prepare()
		burst(b, &meter, feed, audience, events)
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

// Workers query a namespace that holds every object while a burst arrives.
func BenchmarkUpdateBesideReaders(b *testing.B) {
	const readers = 8
	objects := scaled(50_000)
	source, events, audience := listed(objects), load.Updates(objects, scaled(5000)), load.NewAudience(1)
	informer := cache.NewSharedIndexInformer(source, &corev1.ConfigMap{}, 0, cache.Indexers{
		"all": func(any) ([]string, error) { return []string{"all"}, nil },
	})
	defer syncAudience(b, informer, audience, objects)()
	feed := source.Open()
	for range readers {
		defer repeat(b, func() error {
			found, err := informer.GetIndexer().ByIndex("all", "all")
			if err == nil && len(found) != objects {
				err = fmt.Errorf("found %d of %d objects", len(found), objects)
			}
			return err
		})()
	}
	var meter measure.Meter
	for b.Loop() {
		burst(b, &meter, feed, audience, events)
		events = load.Newer(events)
	}
	meter.Report(b)
}

// One operation is the add and the delete of an object that the transform
// refuses, beside 50,000 that it accepts. The errors are not logged.
func BenchmarkRefusedObject(b *testing.B) {
	defer func(handlers []utilruntime.ErrorHandler) { utilruntime.ErrorHandlers = handlers }(utilruntime.ErrorHandlers)
	utilruntime.ErrorHandlers = nil
	objects, n := scaled(50_000), scaled(500)
	var events []watch.Event
	for _, object := range load.ConfigMaps(objects+n, 2)[objects:] {
		refused := object.(*corev1.ConfigMap)
		refused.Immutable = new(true)
		events = append(events, watch.Event{Type: watch.Added, Object: refused}, watch.Event{Type: watch.Deleted, Object: refused})
	}
	source, audience, last := listed(objects), load.NewAudience(1), load.Updates(1, 1)
	informer, errRefused := newInformer(source), errors.New("refused")
	check(b, informer.SetTransform(func(obj any) (any, error) {
		if obj.(*corev1.ConfigMap).Immutable != nil {
			return nil, errRefused
		}
		return obj, nil
	}))
	defer syncAudience(b, informer, audience, objects)()
	feed := source.Open()
	var meter measure.Meter
	for b.Loop() {
		meter.Span(n, func() {
			feed.Send(events...)
			deliver(b, audience, 1, func() { feed.Send(last...) })
		})
		last = load.Newer(last)
	}
	wantCount(b, "cached objects", len(informer.GetStore().ListKeys()), objects)
	meter.Report(b)
}

func BenchmarkAddAndDelete(b *testing.B) {
	objects, _ := burstFor(1)
	passing := load.ConfigMaps(2*objects, 2)[objects:]
	events := append(load.Events(watch.Added, passing), load.Events(watch.Deleted, passing)...)
	source, audience := listed(objects), load.NewAudience(1)
	informer := newInformer(source)
	defer syncAudience(b, informer, audience, objects)()
	feed := source.Open()
	var meter measure.Meter
	for b.Loop() {
		burst(b, &meter, feed, audience, events)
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
	feed := source.Open()
	var meter measure.Meter
	for b.Loop() {
		burst(b, &meter, feed, audience, events)
	}
	stop()
	check(b, audience.Verify())
	meter.Report(b)
}
