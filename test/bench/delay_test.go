package bench

import (
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
	"example.com/reinform/test/internal/corpus"
)

func BenchmarkLoneEvent(b *testing.B) {
	sizes(b, "handlers", func(b *testing.B, handlers int) {
		const objects = 100
		source, audience := listed(objects), load.NewAudience(handlers)
		defer syncAudience(b, newInformer(source), audience, objects)()
		loneEvents(b, source.Open(), audience, load.Updates(objects, 2*objects))
	}, 1, 100)
}

// The handler compares two pod specs, which needs a stack far larger than a new goroutine's.
func BenchmarkLoneEventDeepHandler(b *testing.B) {
	const objects = 100
	cluster, list, listedSpecs := corpus.NewCluster(1, objects), &corev1.PodList{}, map[types.UID]*corev1.PodSpec{}
	list.ResourceVersion = strconv.Itoa(objects)
	events := make([]watch.Event, 2*objects)
	for i := range objects {
		list.Items = append(list.Items, *cluster.Pod(i, 0))
		listedSpecs[list.Items[i].UID] = list.Items[i].Spec.DeepCopy()
		events[i] = watch.Event{Type: watch.Modified, Object: cluster.Pod(i, 1)}
		events[objects+i] = watch.Event{Type: watch.Modified, Object: cluster.Pod(i, 2)}
	}
	source, audience := load.NewSource(load.Whole(list)), load.NewAudience(1)
	audience.Handlers[0].Work = func(obj any) {
		if pod := obj.(*corev1.Pod); !equality.Semantic.DeepEqual(&pod.Spec, listedSpecs[pod.UID]) {
			b.Error("the specs differ, so the comparison ended early")
		}
	}
	defer syncAudience(b, cache.NewSharedIndexInformer(source, &corev1.Pod{}, 0, byNamespace()), audience, objects)()
	loneEvents(b, source.Open(), audience, events)
}

// loneEvents reports the delay from the send until the last handler has done its work.
func loneEvents(b *testing.B, feed load.Feed, audience *load.Audience, events []watch.Event) {
	var delays []time.Duration
	for b.Loop() {
		for _, event := range events {
			time.Sleep(time.Millisecond) // Every goroutine goes back to sleep.
			var sent time.Time
			arrived := deliver(b, audience, 1, func() {
				sent = time.Now()
				feed <- event
			})
			delays = append(delays, arrived.Sub(sent))
		}
	}
	reportDelays(b, delays)
}

// One handler gets an event every millisecond while others come and go. Events
// are sent without waiting for earlier ones, so a stall counts for all it holds up.
func BenchmarkDelayDuringChurn(b *testing.B) {
	objects := scaled(10_000)
	source, audience := listed(objects), load.NewAudience(1)
	events := load.Updates(scaled(250), scaled(500))
	sent := make(chan time.Time, len(events))
	var delays []time.Duration
	audience.Handlers[0].Work = func(any) {
		select {
		case at := <-sent:
			delays = append(delays, time.Since(at))
		default: // the initial list
		}
	}
	informer := newInformer(source)
	defer syncAudience(b, informer, audience, objects)()
	feed := make(chan watch.Event, len(events))
	source.Serve(feed)
	defer repeat(b, func() error { return visit(informer, objects) })()
	for b.Loop() {
		deliver(b, audience, len(events), func() {
			for _, event := range events {
				time.Sleep(time.Millisecond)
				sent <- time.Now()
				feed <- event
			}
		})
	}
	reportDelays(b, delays)
}

func reportDelays(b *testing.B, delays []time.Duration) {
	b.ReportMetric(0, "ns/op") // A round's own time is mostly pauses.
	b.ReportMetric(measure.Percentile(delays, 50), "p50-ns")
	b.ReportMetric(measure.Percentile(delays, 99), "p99-ns")
}

// repeat calls step in a loop on another goroutine, from before it returns until
// stop is called. Stop returns the number of steps.
func repeat(b *testing.B, step func() error) (stop func() int) {
	started, quit, steps := make(chan struct{}), make(chan struct{}), make(chan int, 1)
	go func() {
		close(started)
		for n := 1; ; n++ {
			if err := step(); err != nil {
				b.Error(err)
				<-quit
			}
			select {
			case <-quit:
				steps <- n
				return
			default:
			}
		}
	}()
	<-started
	return func() int {
		close(quit)
		return <-steps
	}
}
