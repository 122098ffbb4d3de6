package bench

import (
	"runtime"
	"testing"

	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// grow runs a benchmark at size n and at ten times that.
func grow(b *testing.B, n int, run func(b *testing.B, n int)) {
	sizes(b, "scale", func(b *testing.B, scale int) { run(b, scale*scaled(n)) }, 1, 10)
}

func BenchmarkGrowthHandlers(b *testing.B) { grow(b, 10_000, idleHandlers) }

func BenchmarkGrowthInformers(b *testing.B) { grow(b, 1000, idleInformers) }

// The objects are streamed, so that the informer holds the very ones made here
// and they stay out of its weight. Then each is updated once, in random order.
func BenchmarkGrowthObjects(b *testing.B) {
	grow(b, 100_000, func(b *testing.B, n int) {
		objects := load.ConfigMaps(n, 1)
		updates := load.Events(watch.Modified, shuffled(load.ConfigMaps(n, 2), 1))
		var syncing, updating measure.Meter
		for b.Loop() {
			source, audience := load.NewSource(nil), load.NewAudience(1)
			stream, feed := append(load.Events(watch.Added, objects), load.EndOfStream()), source.Open()
			base := measure.Held()
			var finish func()
			syncing.Span(n, func() {
				go feed.Send(stream...)
				finish = syncAudience(b, newInformer(source), audience, n)
			})
			measure.Held().Since(base, n).Report(b)
			runtime.KeepAlive(stream)
			burst(b, &updating, feed, audience, updates)
			finish()
		}
		runtime.KeepAlive(objects)
		syncing.Report(b)
		b.ReportMetric(updating.CPU(), "update-cpu-ns")
	})
}
