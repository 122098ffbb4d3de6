package bench

import (
	"context"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
	"example.com/reinform/test/internal/embedded"
)

// A real API server, in its own process, serves custom resources of 1 KB as JSON
// over TLS. One informer syncs with one handler. Another starts from a list that
// was taken before the objects were made, so that its hundred handlers get them
// as watch events and no writer shares the measured process.
func BenchmarkServer(b *testing.B) {
	n := scaled(2000)
	server := embedded.StartForTest(b)
	widgets := server.Client().Resource(embedded.Widgets)
	empty, err := widgets.List(b.Context(), metav1.ListOptions{})
	check(b, err)
	check(b, server.Load(b.Context(), n, func(i int) *unstructured.Unstructured {
		return embedded.NewWidget(load.Namespace(i), fmt.Sprint("widget-", i), 1024)
	}))

	current := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return widgets.List(ctx, options)
		},
		WatchFuncWithContext: widgets.Watch,
	}
	behind := cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListFunc:             func(metav1.ListOptions) (runtime.Object, error) { return empty, nil },
		WatchFuncWithContext: widgets.Watch,
	}, canStream(false))
	catchUp := func(meter *measure.Meter, source cache.ListerWatcher, handlers int) {
		informer := cache.NewSharedIndexInformer(source, &unstructured.Unstructured{}, 0, byNamespace())
		var finish func()
		meter.Span(n, func() { finish = syncAudience(b, informer, load.NewAudience(handlers), n) })
		finish()
	}

	catchUp(new(measure.Meter), current, 1) // The server caches its encodings.
	var syncing, watching measure.Meter
	for b.Loop() {
		for range 3 {
			catchUp(&syncing, current, 1)
			catchUp(&watching, behind, 100)
		}
	}
	syncing.Report(b)
	b.ReportMetric(watching.Wall(), "event-ns")
	b.ReportMetric(watching.CPU(), "event-cpu-ns")
}
