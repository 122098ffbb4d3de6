//go:build !before_v36

package cache

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"example.com/reinform/internal/compat"
)

// metricsOrderBook lists the metrics that it was asked for.
type metricsOrderBook []string

func (b *metricsOrderBook) order(name string) discardedMetric {
	*b = append(*b, name)
	return discardedMetric{}
}

func (b *metricsOrderBook) NewQueuedItemMetric(InformerNameAndResource) GaugeMetric {
	return b.order("depth")
}

func (b *metricsOrderBook) NewProcessingLatencyMetric(InformerNameAndResource) HistogramMetric {
	return b.order("latency")
}

func (b *metricsOrderBook) NewStoreResourceVersionMetric(InformerNameAndResource) GaugeMetric {
	return b.order("version")
}

func TestMetricsComeFromTheFirstDefaultProvider(t *testing.T) {
	defer defaultInformerMetrics.Store(defaultInformerMetrics.Swap(nil))
	name, err := NewInformerName(t.Name())
	if err != nil {
		t.Fatal(err)
	}
	defer name.Release()
	id, unreserved := name.WithResource(schema.GroupVersionResource{}), InformerNameAndResource{}
	if newQueueMetrics(id, nil).enabled || newStoreVersionMetric(id, nil) != nil {
		t.Error("there are metrics without a provider")
	}

	var first, second, own metricsOrderBook
	SetInformerMetricsProvider(&first)
	SetInformerMetricsProvider(&second)
	if newQueueMetrics(unreserved, nil).enabled || !newQueueMetrics(id, nil).enabled {
		t.Error("metrics must be enabled for a reserved identity alone")
	}
	gauge := newStoreVersionMetric(id, &own)
	if unmade := len(own) == 0; unmade != compat.StoreVersionMetricIsLazy {
		t.Errorf("before the first Set, made %v", own)
	}
	gauge.Set(1)
	gauge.Set(2)
	if !slices.Equal(first, []string{"depth", "latency"}) || len(second) > 0 || !slices.Equal(own, []string{"version"}) {
		t.Errorf("the first default made %v, the second %v, the store's own %v", first, second, own)
	}
}
