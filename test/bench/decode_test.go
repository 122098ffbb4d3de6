package bench

import (
	"context"
	goruntime "runtime"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// canStream says whether a client can stream lists.
type canStream bool

func (c canStream) IsWatchListSemanticsUnSupported() bool { return !bool(c) }

// listWatch returns a route's source, on a real REST client.
func listWatch(b *testing.B, route load.Route, config *rest.Config) *cache.ListWatch {
	if _, untyped := route.Example.(runtime.Unstructured); !untyped {
		client, err := route.TypedClient(config)
		check(b, err)
		return cache.NewListWatchFromClient(client, route.Resource.Resource, metav1.NamespaceAll, fields.Everything())
	}
	client, err := dynamic.NewForConfig(config)
	check(b, err)
	resource := client.Resource(route.Resource)
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return resource.List(ctx, options)
		},
		WatchFuncWithContext: resource.Watch,
	}
}

func routeInformer(route load.Route, source *cache.ListWatch, streams canStream) cache.SharedIndexInformer {
	return cache.NewSharedIndexInformer(cache.ToListWatcherWithWatchListSemantics(source, streams), route.Example, 0, byNamespace())
}

// wiredInformer returns an informer on a real REST client, and the transport behind it.
func wiredInformer(b *testing.B, route load.Route, streams canStream) (cache.SharedIndexInformer, *load.Wire) {
	wire := load.NewWire(route.MediaType)
	return routeInformer(route, listWatch(b, route, wire.Config()), streams), wire
}

// A recording is a watch's body, encoded before it is measured.
type recording []byte

func (r *recording) add(event []byte) { *r = append(*r, event...) }

func BenchmarkJSONUpdate(b *testing.B) {
	b.Run("pods", func(b *testing.B) { wireUpdates(b, load.JSONPods, 250, 1) })
	b.Run("workflows", func(b *testing.B) { wireUpdates(b, load.TypedWorkflows, 120, 1) })
	b.Run("unstructured", func(b *testing.B) { wireUpdates(b, load.UnstructuredPods, 250, 1) })
}

func BenchmarkProtobufUpdate(b *testing.B) {
	sizes(b, "handlers", func(b *testing.B, handlers int) {
		wireUpdates(b, load.ProtobufPods, min(500, 200_000/handlers), handlers)
	}, 1, 100, 1000)
}

// wireUpdates measures rounds in which each object is updated twice.
func wireUpdates(b *testing.B, route load.Route, objects, handlers int) {
	objects = scaled(objects)
	encoder, audience := load.NewEncoder(route, objects), load.NewAudience(handlers)
	var updates recording
	encoder.Updates(1, updates.add)
	encoder.Updates(2, updates.add)
	informer, wire := wiredInformer(b, route, false)
	wire.ServeList(encoder.List())
	body := wire.OpenWatch()
	defer syncAudience(b, informer, audience, objects)()
	goruntime.GC()
	var meter measure.Meter
	for b.Loop() {
		meter.Span(2*objects, func() { deliver(b, audience, 2*objects, func() { body.Send(updates) }) })
	}
	meter.Report(b)
	b.ReportMetric(float64(len(updates)/(2*objects)), "wire-B/op")
}

func BenchmarkJSONList(b *testing.B) {
	b.Run("pods", func(b *testing.B) { wireLists(b, load.JSONPods, scaled(1000)) })
	b.Run("workflows", func(b *testing.B) { wireLists(b, load.TypedWorkflows, scaled(300)) })
	b.Run("unstructured", func(b *testing.B) { wireLists(b, load.UnstructuredPods, scaled(600)) })
}

// wireLists measures a start, from Run until a handler has seen every object of one reply.
func wireLists(b *testing.B, route load.Route, objects int) {
	list := load.NewEncoder(route, objects).List()
	var meter measure.Meter
	for b.Loop() {
		informer, wire := wiredInformer(b, route, false)
		wire.ServeList(list)
		goruntime.GC()
		goruntime.GC() // The second empties the pools that an earlier round has filled.
		var finish func()
		meter.Span(objects, func() { finish = syncAudience(b, informer, load.NewAudience(1), objects) })
		finish()
	}
	meter.Report(b)
	b.ReportMetric(float64(len(list)/objects), "wire-B/op")
}

func BenchmarkProtobufList(b *testing.B) { relists(b, false) }

func BenchmarkProtobufStream(b *testing.B) { relists(b, true) }

// relists measures a first list and then a relist of the same pods, both per pod.
// The relist is reported in CPU time alone, since its wall time includes a backoff.
func relists(b *testing.B, streams canStream) {
	n := scaled(2000)
	encoder := load.NewEncoder(load.ProtobufPods, n)
	var list recording
	if streams {
		encoder.Stream(list.add)
	} else {
		list = encoder.List()
	}
	var listing, relisting measure.Meter
	for b.Loop() {
		informer, wire := wiredInformer(b, load.ProtobufPods, streams)
		serve := func() *load.Body {
			body := wire.OpenWatch()
			if streams {
				body.Send(list)
			} else {
				wire.ServeList(list)
			}
			return body
		}
		audience, body, expired := load.NewAudience(1), serve(), encoder.Expired()
		var finish func()
		goruntime.GC()
		listing.Span(n, func() { finish = syncAudience(b, informer, audience, n) })
		goruntime.GC()
		relisting.Span(n, func() {
			deliver(b, audience, n, func() {
				body.Send(expired)
				serve()
			})
		})
		finish()
	}
	listing.Report(b)
	b.ReportMetric(relisting.CPU(), "relist-cpu-ns")
}
