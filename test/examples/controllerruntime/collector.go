package main

import (
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	toolscache "k8s.io/client-go/tools/cache"
)

const (
	// maxTypes bounds the values of the type label over the life of the process.
	maxTypes = 200
	// otherTypes is the label for all that come later.
	otherTypes = "other"
)

// A gauge is one metric: what it measures of an informer, and how informers of one type combine.
type gauge struct {
	desc    *prometheus.Desc
	combine func(a, b float64) float64
	measure func(*toolscache.InformerStatus) float64
}

func newGauge(name, help string, combine func(a, b float64) float64, measure func(*toolscache.InformerStatus) float64) gauge {
	return gauge{prometheus.NewDesc(name, help, []string{"type"}, nil), combine, measure}
}

var gauges = []gauge{
	newGauge("reinform_informers", "Running informers and reflectors.", sum,
		func(*toolscache.InformerStatus) float64 { return 1 }),
	newGauge("reinform_informers_unsynced", "Informers that have not yet had a complete list.", sum,
		func(s *toolscache.InformerStatus) float64 { return oneIf(!s.Synced) }),
	newGauge("reinform_informers_failing", "Informers with a fault from which they have not recovered.", sum,
		func(s *toolscache.InformerStatus) float64 { return oneIf(s.LastError != nil) }),
	newGauge("reinform_staleness_max_seconds", "The longest that any store has gone without a list, an event or a bookmark.", largest, staleness),
	newGauge("reinform_objects", "Objects in the stores.", sum,
		func(s *toolscache.InformerStatus) float64 { return float64(s.Objects) }),
	newGauge("reinform_objects_refused", "Objects whose latest state could not be decoded, transformed or keyed.", sum,
		func(s *toolscache.InformerStatus) float64 { return float64(s.Refused) }),
	// This is no counter, because it falls when one of several informers stops.
	newGauge("reinform_relists", "Complete lists after the first, by the informers that are running.", sum,
		func(s *toolscache.InformerStatus) float64 { return float64(s.Relists) }),
	newGauge("reinform_handlers", "Registered handlers.", sum,
		func(s *toolscache.InformerStatus) float64 { return float64(len(s.Handlers)) }),
	newGauge("reinform_handler_backlog_max", "The most callbacks that any handler has waiting.", largest,
		ofWorstHandler(func(h toolscache.HandlerStatus) float64 { return float64(h.Backlog) })),
	newGauge("reinform_handler_callback_max_seconds", "The longest that any handler has been in its present callback.", largest,
		ofWorstHandler(func(h toolscache.HandlerStatus) float64 { return h.InCallback.Seconds() })),
}

// A collector exports the gauges for every informer and reflector in the process. Informers of one
// type share a series, so that labels never collide. No label names a handler or a scope, since
// those can be as many as tenants: the debug page has them.
type collector struct {
	statuses func() []toolscache.InformerStatus

	mu    sync.Mutex
	types map[string]bool // that have a label of their own
}

func newCollector(statuses func() []toolscache.InformerStatus) *collector {
	return &collector{statuses: statuses, types: map[string]bool{}}
}

func (c *collector) Describe(descs chan<- *prometheus.Desc) {
	for _, g := range gauges {
		descs <- g.desc
	}
}

func (c *collector) Collect(metrics chan<- prometheus.Metric) {
	byLabel := map[string][]float64{}
	for _, status := range c.statuses() {
		label := c.label(status.Name)
		if byLabel[label] == nil {
			byLabel[label] = make([]float64, len(gauges))
		}
		for i, g := range gauges {
			byLabel[label][i] = g.combine(byLabel[label][i], g.measure(&status))
		}
	}
	for label, values := range byLabel {
		for i, g := range gauges {
			metrics <- prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, values[i], label)
		}
	}
}

func (c *collector) label(name string) string {
	name = strings.ToValidUTF8(name, "?") // Prometheus takes nothing else
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.types[name] && len(c.types) == maxTypes {
		return otherTypes
	}
	c.types[name] = true
	return name
}

func staleness(s *toolscache.InformerStatus) float64 {
	if s.CurrentAt.IsZero() {
		return time.Since(s.StartedAt).Seconds()
	}
	return time.Since(s.CurrentAt).Seconds()
}

func ofWorstHandler(measure func(toolscache.HandlerStatus) float64) func(*toolscache.InformerStatus) float64 {
	return func(s *toolscache.InformerStatus) (worst float64) {
		for _, handler := range s.Handlers {
			worst = max(worst, measure(handler))
		}
		return worst
	}
}

func sum(a, b float64) float64     { return a + b }
func largest(a, b float64) float64 { return max(a, b) }

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
