//go:build !before_v36

package cache

import (
	"sync"
	"sync/atomic"

	"example.com/reinform/internal/compat"
)

// HistogramMetric sorts observations into buckets.
type HistogramMetric interface {
	Observe(float64)
}

// InformerMetricsProvider makes the metrics of informers, queues and stores. It
// is asked only for identities that are reserved at the time. A name can be
// released later, so a metric should consult id.Reserved before it publishes.
type InformerMetricsProvider interface {
	// NewQueuedItemMetric makes the gauge of changes that wait to be processed.
	NewQueuedItemMetric(id InformerNameAndResource) GaugeMetric
	// NewProcessingLatencyMetric makes the histogram of the seconds spent on
	// each change, or batch of changes, once it has left the queue.
	NewProcessingLatencyMetric(id InformerNameAndResource) HistogramMetric
	// NewStoreResourceVersionMetric makes the gauge of the store's resource version.
	NewStoreResourceVersionMetric(id InformerNameAndResource) GaugeMetric
}

var defaultInformerMetrics atomic.Pointer[InformerMetricsProvider]

// SetInformerMetricsProvider chooses the provider for whatever is constructed
// from now on without one of its own. Calls after the first are ignored.
func SetInformerMetricsProvider(metricsProvider InformerMetricsProvider) {
	defaultInformerMetrics.CompareAndSwap(nil, &metricsProvider)
}

// metricsProviderFor returns who makes id's metrics, or nil if there are none.
func metricsProviderFor(id InformerNameAndResource, p InformerMetricsProvider) InformerMetricsProvider {
	if !id.Reserved() {
		return nil
	}
	if fallback := defaultInformerMetrics.Load(); p == nil && fallback != nil {
		return *fallback
	}
	return p
}

func newQueueMetrics(id InformerNameAndResource, p InformerMetricsProvider) queueMetrics {
	if p = metricsProviderFor(id, p); p == nil {
		return noQueueMetrics
	}
	return queueMetrics{depth: p.NewQueuedItemMetric(id), latency: p.NewProcessingLatencyMetric(id), enabled: true}
}

// newStoreVersionMetric returns nil if nothing would be published.
func newStoreVersionMetric(id InformerNameAndResource, p InformerMetricsProvider) GaugeMetric {
	if p = metricsProviderFor(id, p); p == nil {
		return nil
	}
	create := func() GaugeMetric { return p.NewStoreResourceVersionMetric(id) }
	if compat.StoreVersionMetricIsLazy {
		return lazyGauge(sync.OnceValue(create))
	}
	return create()
}

// lazyGauge has no series until it has a value.
type lazyGauge func() GaugeMetric

func (g lazyGauge) Set(value float64) { g().Set(value) }

func (o *SharedIndexInformerOptions) storeMetrics() StoreOption {
	return WithStoreMetrics(o.Identifier, o.InformerMetricsProvider)
}

func (o *SharedIndexInformerOptions) queueMetrics() queueMetrics {
	return newQueueMetrics(o.Identifier, o.InformerMetricsProvider)
}
