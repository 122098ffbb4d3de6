package cache

// GaugeMetric is a value that is set.
type GaugeMetric interface {
	Set(float64)
}

// CounterMetric is a value that counts up.
type CounterMetric interface {
	Inc()
}

// SummaryMetric summarises observations.
type SummaryMetric interface {
	Observe(float64)
}

// queueMetrics are the metrics of one queue. They can be used even if not enabled.
type queueMetrics struct {
	depth   GaugeMetric
	latency SummaryMetric
	enabled bool
}

var noQueueMetrics = queueMetrics{depth: discardedMetric{}, latency: discardedMetric{}}

type discardedMetric struct{}

func (discardedMetric) Set(float64)     {}
func (discardedMetric) Observe(float64) {}

// MetricsProvider describes reflector metrics. Reflectors publish none, here or
// in client-go.
type MetricsProvider interface {
	NewListsMetric(name string) CounterMetric
	NewListDurationMetric(name string) SummaryMetric
	NewItemsInListMetric(name string) SummaryMetric

	NewWatchesMetric(name string) CounterMetric
	NewShortWatchesMetric(name string) CounterMetric
	NewWatchDurationMetric(name string) SummaryMetric
	NewItemsInWatchMetric(name string) SummaryMetric

	NewLastResourceVersionMetric(name string) GaugeMetric
}

// SetReflectorMetricsProvider has no effect: as in client-go, a
// [MetricsProvider] is never called.
func SetReflectorMetricsProvider(metricsProvider MetricsProvider) {}
