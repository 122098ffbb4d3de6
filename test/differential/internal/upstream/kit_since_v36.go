//go:build !before_v36

package upstream

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/differential/internal/subject"
)

func laterReflectorOptions(options *cache.ReflectorOptions, o subject.Options) {
	options.Logger, options.Backoff = o.Logger, o.Backoff
}

func laterSharedOptions(options *cache.SharedIndexInformerOptions, o subject.Options) {
	options.Identifier, options.InformerMetricsProvider = metrics(o)
}

func laterInformerOptions(options *cache.InformerOptions, o subject.Options) {
	options.Logger = o.Logger
	options.Identifier, options.InformerMetricsProvider = metrics(o)
}

func checkerOf(controller cache.Controller) (string, <-chan struct{}) {
	return controller.HasSyncedChecker().Name(), controller.HasSyncedChecker().Done()
}

// metrics takes the one informer name from whichever informer had it.
func metrics(o subject.Options) (cache.InformerNameAndResource, cache.InformerMetricsProvider) {
	if o.Metrics == nil {
		return cache.InformerNameAndResource{}, nil
	}
	cache.ResetInformerNamesForTesting()
	name, err := cache.NewInformerName("measured")
	must(err)
	return name.WithResource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}), provider{o.Metrics}
}

type provider struct{ subject.Metrics }

func (p provider) NewQueuedItemMetric(id cache.InformerNameAndResource) cache.GaugeMetric {
	return p.New("queued", id.Name())
}

func (p provider) NewProcessingLatencyMetric(id cache.InformerNameAndResource) cache.HistogramMetric {
	return p.New("latency", id.Name())
}

func (p provider) NewStoreResourceVersionMetric(id cache.InformerNameAndResource) cache.GaugeMetric {
	return p.New("version", id.Name())
}
