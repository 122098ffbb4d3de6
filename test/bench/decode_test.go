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

// canStream says whether a client can stream lists.
type canStream bool

func (c canStream) IsWatchListSemanticsUnSupported() bool { return !bool(c) }

// podInformer returns an informer on a real REST client, the transport behind
// it, and n pods encoded as a list or a stream.
func podInformer(b *testing.B, mediaType string, streams canStream, n int) (cache.SharedInformer, *load.Wire, []byte) {
	wire, err := load.NewWire(mediaType)
	check(b, err)
	client, err := wire.Client()
	check(b, err)
	encode := wire.EncodeList
	if streams {
		encode = wire.EncodeStream
	}
	list, err := encode(n)
	check(b, err)
	source := cache.ToListWatcherWithWatchListSemantics(
		cache.NewListWatchFromClient(client, "pods", metav1.NamespaceAll, fields.Everything()), streams)
	return cache.NewSharedIndexInformer(source, &corev1.Pod{}, 0, byNamespace()), wire, list
}

func podUpdates(mediaType string, updates int) func(b *testing.B, handlers int) {
	return func(b *testing.B, handlers int) {
		n := scaled(min(updates, 300_000/handlers))
		informer, wire, list := podInformer(b, mediaType, false, n/2)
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

func BenchmarkProtobufList(b *testing.B) { podLists(b, false) }

func BenchmarkProtobufStream(b *testing.B) { podLists(b, true) }

// podLists measures a first list and then a relist of the same pods, both per pod.
// The relist is reported in CPU time alone, since its wall time includes a backoff.
func podLists(b *testing.B, streams canStream) {
	n := scaled(5000)
	var listing, relisting measure.Meter
	for b.Loop() {
		informer, wire, list := podInformer(b, runtime.ContentTypeProtobuf, streams, n)
		expired, err := wire.EncodeWatch(load.Expired())
		check(b, err)
		first, second := func() { wire.ServeList(list) }, func() { wire.ServeList(list); wire.ServeWatch(expired) }
		if streams {
			first = func() { wire.ServeWatch(list, expired) }
			second = first
		}
		audience := load.NewAudience(1)
		first()
		var finish func()
		goruntime.GC()
		listing.Span(n, func() { finish = syncAudience(b, informer, audience, n) })
		goruntime.GC()
		relisting.Span(n, func() { deliver(b, audience, n, second) })
		finish()
	}
	listing.Report(b)
	b.ReportMetric(relisting.CPU(), "relist-cpu-ns")
}
