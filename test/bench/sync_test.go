package bench

import (
	"runtime"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// One operation is a whole start, from Run until a handler has seen every object.
func BenchmarkSync(b *testing.B) {
	n := scaled(200_000)
	b.Run("list", func(b *testing.B) {
		list := load.List(n, 1)
		syncRounds(b, n, func() *load.Source { return load.NewSource(load.Whole(list)) })
	})
	b.Run("stream", func(b *testing.B) {
		events := append(load.Events(watch.Added, load.ConfigMaps(n, 1)), load.EndOfStream())
		syncRounds(b, n, func() *load.Source {
			source := load.NewSource(nil)
			go source.Open().Send(events...)
			return source
		})
	})
}

func syncRounds(b *testing.B, n int, newSource func() *load.Source) {
	var meter measure.Meter
	for b.Loop() {
		informer := newInformer(newSource())
		runtime.GC()
		var finish func()
		meter.Span(1, func() { finish = syncAudience(b, informer, load.NewAudience(1), n) })
		wantCount(b, "cached objects", len(informer.GetStore().List()), n)
		finish()
	}
	meter.Report(b)
}

// A round runs from the end of one resync to the end of the next, a second later.
// Only CPU time means anything here.
func BenchmarkResync(b *testing.B) {
	n := scaled(50_000)
	var meter measure.Meter
	for b.Loop() {
		source := listed(n)
		informer := cache.NewSharedIndexInformer(source, &corev1.ConfigMap{}, time.Second, byNamespace())
		source.Open()
		first, second, updates := make(chan struct{}), make(chan struct{}), 0
		_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, _ any) {
			switch updates++; updates {
			case n:
				close(first)
			case 2 * n:
				close(second)
			}
		}})
		check(b, err)
		stop := start(b, informer)
		await(b, "a whole resync", first)
		meter.Span(n, func() { await(b, "a second resync", second) })
		stop()
	}
	meter.Report(b)
}
