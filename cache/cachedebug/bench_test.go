package cachedebug

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"example.com/reinform/cache"
)

// BenchmarkCrowd has 10,000 running informers with 100,000 handlers.
func BenchmarkCrowd(b *testing.B) {
	informers := make([]cache.SharedInformer, 10_000)
	for i := range informers {
		informers[i] = cache.NewSharedInformer(replying{list: &corev1.PodList{}}, &corev1.Pod{}, 0)
		for range 10 {
			if _, err := informers[i].AddEventHandler(cache.ResourceEventHandlerFuncs{}); err != nil {
				b.Fatal(err)
			}
		}
		start(b, informers[i])
	}
	if err := cache.WaitForSync(b.Context(), informers...); err != nil {
		b.Fatal(err)
	}
	b.Run("Statuses", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			cache.Statuses()
		}
	})
	for _, format := range []string{"html", "json"} {
		b.Run(format, func(b *testing.B) {
			b.ReportAllocs()
			size := 0
			for b.Loop() {
				size = len(get(b, Handler(), "/?format="+format))
			}
			b.ReportMetric(float64(size), "reply-bytes")
		})
	}
}
