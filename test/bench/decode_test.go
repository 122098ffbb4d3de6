package bench

import (
	goruntime "runtime"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// listsOnly stands for a client that cannot stream lists.
type listsOnly struct{}

func (listsOnly) IsWatchListSemanticsUnSupported() bool { return true }

// podInformer returns an informer on a real REST client, the transport behind
// it, and the encoded list of n pods.
func podInformer(b *testing.B, mediaType string, n int) (cache.SharedInformer, *load.Wire, []byte) {
	wire, err := load.NewWire(mediaType)
	check(b, err)
	client, err := wire.Client()
	check(b, err)
	list, err := wire.EncodeList(n)
	check(b, err)
	source := cache.ToListWatcherWithWatchListSemantics(
		cache.NewListWatchFromClient(client, "pods", metav1.NamespaceAll, fields.Everything()), listsOnly{})
	return cache.NewSharedIndexInformer(source, &corev1.Pod{}, 0, byNamespace()), wire, list
}

func podUpdates(mediaType string, updates int) func(b *testing.B, handlers int) {
	return func(b *testing.B, handlers int) {
		n := scaled(min(updates, 300_000/handlers))
		informer, wire, list := podInformer(b, mediaType, n/2)
		body, err := wire.EncodeWatch(load.PodUpdates(n/2, n)...)
		check(b, err)
		wire.ServeList(list)
		audience := load.NewAudience(handlers)
		defer syncAudience(b, informer, audience, n/2)()
		var meter measure.Meter
		for b.Loop() {
			end, err := wire.EncodeWatch(nextBookmark(b, &corev1.Pod{}))
			check(b, err)
			meter.Span(n, func() { deliver(b, audience, n, func() { wire.ServeWatch(body, end) }) })
		}
		meter.Report(b)
		b.ReportMetric(float64(len(body)/n), "wire-B/op")
	}
}

func BenchmarkProtobufUpdate(b *testing.B) {
	sizes(b, "handlers", podUpdates(runtime.ContentTypeProtobuf, 2000), 1, 100, 1000)
}

func BenchmarkJSONUpdate(b *testing.B) {
	sizes(b, "handlers", podUpdates(runtime.ContentTypeJSON, 500), 1, 100)
}

// A first list and then a relist of the same pods, both per pod. The relist is
// reported in CPU time alone, since its wall time includes a backoff.
func BenchmarkProtobufList(b *testing.B) {
	n := scaled(5000)
	var listing, relisting measure.Meter
	for b.Loop() {
		informer, wire, list := podInformer(b, runtime.ContentTypeProtobuf, n)
		expired, err := wire.EncodeWatch(load.Expired())
		check(b, err)
		audience := load.NewAudience(1)
		wire.ServeList(list)
		var finish func()
		goruntime.GC()
		listing.Span(n, func() { finish = syncAudience(b, informer, audience, n) })
		wire.ServeList(list)
		goruntime.GC()
		relisting.Span(n, func() { deliver(b, audience, n, func() { wire.ServeWatch(expired) }) })
		finish()
	}
	listing.Report(b)
	b.ReportMetric(relisting.CPU(), "relist-cpu-ns")
}
