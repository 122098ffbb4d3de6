package bench

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// largeSet makes 4 KB objects afresh for every list, as a decoder does. It
// samples the live heap at fixed points, so the peak does not depend on timing:
// after each fifth of a list, and at a handler's first callback for it.
type largeSet struct {
	n    int
	peak measure.Peak
}

func (s *largeSet) made(count int) {
	if count%(s.n/5) == 0 {
		s.peak.Sample()
	}
}

func (s *largeSet) page(first, end int) []corev1.ConfigMap {
	items := make([]corev1.ConfigMap, end-first)
	for i := range items {
		items[i] = load.Large(first + i)
		s.made(first + i + 1)
	}
	return items
}

// stream answers the next watch with a streaming list, and leaves it open.
func (s *largeSet) stream(source *load.Source) load.Feed {
	feed := source.Open()
	for i := range s.n {
		feed <- watch.Event{Type: watch.Added, Object: new(load.Large(i))}
		s.made(i + 1)
	}
	feed <- load.EndOfStream()
	return feed
}

func (s *largeSet) audience() *load.Audience {
	audience, calls := load.NewAudience(1), 0
	audience.Handlers[0].Work = func(any) {
		if calls%s.n == 0 {
			s.peak.Sample()
		}
		calls++
	}
	return audience
}

func BenchmarkRelistPeak(b *testing.B) {
	b.Run("paged", func(b *testing.B) {
		for b.Loop() {
			set := &largeSet{n: 50_000} // also under -short, or one page would be a tenth of the cache
			source := load.NewSource(load.Paged(set.n, set.page))
			relistPeak(b, set, source, func() {}, func() { source.Open().Send(load.Expired()) })
		}
	})
	b.Run("streamed", func(b *testing.B) {
		for b.Loop() {
			set, source := &largeSet{n: scaled(50_000)}, load.NewSource(nil)
			var feed load.Feed
			relistPeak(b, set, source, func() { feed = set.stream(source) }, func() {
				feed <- load.Expired()
				set.stream(source)
			})
		}
	})
}

func relistPeak(b *testing.B, set *largeSet, source *load.Source, list, relist func()) {
	base := measure.Held()
	informer, audience := newInformer(source), set.audience()
	register(b, informer, audience)
	var stop func()
	deliver(b, audience, set.n, func() {
		stop = start(b, informer)
		list()
	})
	steady := measure.Held()
	set.peak.Reset()
	deliver(b, audience, set.n, relist)
	b.ReportMetric(set.peak.Over(base, steady), "peak/steady")
	stop()
	check(b, audience.Verify())
}

// The size is the same under -short, or one page would outweigh the stripped cache.
func BenchmarkTransformPeak(b *testing.B) {
	for b.Loop() {
		set := &largeSet{n: 50_000}
		base := measure.Held()
		informer := newInformer(load.NewSource(load.Paged(set.n, set.page)))
		check(b, informer.SetTransform(func(obj any) (any, error) {
			obj.(*corev1.ConfigMap).Data = nil
			return obj, nil
		}))
		finish := syncAudience(b, informer, set.audience(), set.n)
		b.ReportMetric(set.peak.Over(base, measure.Held()), "peak/steady")
		finish()
	}
}
