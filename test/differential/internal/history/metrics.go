package history

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"example.com/reinform/test/differential/internal/subject"
)

// meters keeps the last value of each gauge, and whether each histogram was used. The number of
// observations is not kept: it depends on how upstream's batches happen to fall.
type meters struct {
	mu     sync.Mutex
	values map[string]float64
}

type meter struct {
	meters *meters
	name   string
}

func (m *meters) New(kind, informer string) subject.Metric {
	created := meter{m, informer + "." + kind}
	created.Set(0)
	return created
}

func (m meter) Set(value float64) {
	m.meters.mu.Lock()
	defer m.meters.mu.Unlock()
	m.meters.values[m.name] = value
}

func (m meter) Observe(float64) { m.Set(1) }

// take returns the values and clears the histogram.
func (m *meters) take(withVersion bool) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	text := ""
	for _, name := range slices.Sorted(maps.Keys(m.values)) {
		if name != "measured.version" || withVersion {
			text += fmt.Sprintf(" %s=%v", name, m.values[name])
		}
		if name == "measured.latency" {
			m.values[name] = 0
		}
	}
	return text
}
