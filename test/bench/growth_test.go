package bench

import (
	"runtime"
	"testing"

	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// grow runs a benchmark at two sizes.
func grow(b *testing.B, small, large int, run func(b *testing.B, n int)) {
	b.Run("small", func(b *testing.B) { run(b, scaled(small)) })
	b.Run("large", func(b *testing.B) { run(b, scaled(large)) })
}

func BenchmarkGrowthHandlers(b *testing.B) { grow(b, 10_000, 100_000, idleHandlers) }

func BenchmarkGrowthInformers(b *testing.B) { grow(b, 1000, 10_000, idleInformers) }

func BenchmarkGrowthTenants(b *testing.B) { grow(b, 300, 30_000, tenantRounds) }

func BenchmarkGrowthShared(b *testing.B) {
	shareMemory(b)
	grow(b, 1000, 10_000, func(b *testing.B, n int) { wireLists(b, load.ProtobufPods, n) })
}

// The objects are streamed, so that the informer holds the very ones made here
// and they stay out of its weight. Then each is updated once, in random order.
func BenchmarkGrowthObjects(b *testing.B) {
	grow(b, 30_000, 300_000, func(b *testing.B, n int) {
		stream := append(load.Events(watch.Added, load.ConfigMaps(n, 1)), load.EndOfStream())
		updates := load.Events(watch.Modified, shuffled(load.ConfigMaps(n, 2), 1))
		var syncing, updating measure.Meter
		for b.Loop() {
			source, audience := load.NewSource(nil), load.NewAudience(1)
			feed := source.Open()
			base := measure.Held()
			var finish func()
			syncing.Span(n, func() {
				go feed.Send(stream...)
				finish = syncAudience(b, newInformer(source), audience, n)
			})
			measure.Held().Since(base, n).Report(b)
			burst(b, &updating, feed, audience, updates)
			finish()
		}
		runtime.KeepAlive(stream)
		syncing.Report(b)
		b.ReportMetric(updating.CPU(), "update-cpu-ns")
	})
}
