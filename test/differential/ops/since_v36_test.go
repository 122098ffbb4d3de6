//go:build !before_v36

package ops

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	upcache "k8s.io/client-go/tools/cache"
	upsynctrack "k8s.io/client-go/tools/cache/synctrack"

	"example.com/reinform/cache"
	"example.com/reinform/cache/synctrack"
)

func init() {
	maps.Copy(api, map[string]twin{
		"WithStoreMetrics":             {upcache.WithStoreMetrics, cache.WithStoreMetrics},
		"WithThreadSafeStoreMetrics":   {upcache.WithThreadSafeStoreMetrics, cache.WithThreadSafeStoreMetrics},
		"NewInformerName":              {upcache.NewInformerName, cache.NewInformerName},
		"ResetInformerNamesForTesting": {upcache.ResetInformerNamesForTesting, cache.ResetInformerNamesForTesting},
		"InformerNameAndResource":      {upcache.InformerNameAndResource{}, cache.InformerNameAndResource{}},
		"NewAsyncTracker":              {upsynctrack.NewAsyncTracker[string], synctrack.NewAsyncTracker[string]},
		"NewSingleFileTracker":         {upsynctrack.NewSingleFileTracker, synctrack.NewSingleFileTracker},
		"SetInformerMetricsProvider":   {upcache.SetInformerMetricsProvider, cache.SetInformerMetricsProvider},
	})
	for i := range metrics {
		(&side{index: i}).do(nil, "SetInformerMetricsProvider", metrics)
	}
}

// metrics is an InformerMetricsProvider whose every use is noted.
var metrics = twin{
	provider[upcache.InformerNameAndResource, upcache.GaugeMetric, upcache.HistogramMetric]{},
	provider[cache.InformerNameAndResource, cache.GaugeMetric, cache.HistogramMetric]{},
}

type provider[ID interface{ Name() string }, Gauge, Histogram any] struct{}

func (provider[ID, Gauge, _]) NewQueuedItemMetric(id ID) Gauge {
	return newMetric("depth of " + id.Name()).(Gauge)
}

func (provider[ID, _, Histogram]) NewProcessingLatencyMetric(id ID) Histogram {
	return newMetric("latency of " + id.Name()).(Histogram)
}

func (provider[ID, Gauge, _]) NewStoreResourceVersionMetric(id ID) Gauge {
	return newMetric("version of " + id.Name()).(Gauge)
}

type metric string

func newMetric(name string) any {
	acting.Load().note("new metric", name)
	return metric(name)
}

func (m metric) Set(value float64)     { acting.Load().note(string(m), value) }
func (m metric) Observe(value float64) { m.Set(value) }

func TestTrackers(t *testing.T) {
	check(t, func(p *pair) {
		constructor := oneOf(p, "tracker", "NewAsyncTracker", "NewSingleFileTracker")
		tracker := p.construct(nil, constructor, "tracked")
		report := func(method string) {
			if key := oneOf(p, "key", "a", "b"); constructor == "NewAsyncTracker" {
				p.call(tracker, method, key)
			} else {
				p.call(tracker, method)
			}
		}
		for range p.upTo("head start", 3) {
			report("Start")
		}
		p.repeat(steps{
			"Start":             func() { report("Start") },
			"Finished":          func() { report("Finished") },
			"UpstreamHasSynced": func() { p.call(tracker, "UpstreamHasSynced") },
			"": func() {
				p.call(tracker, "HasSynced")
				p.call(tracker, "Done")
				p.call(tracker, "Name")
			},
		})
	})
}

func TestInformerNames(t *testing.T) {
	check(t, func(p *pair) {
		p.call(nil, "ResetInformerNamesForTesting")
		// The empty name fails, which gives a nil *InformerName to call.
		names := []twin{p.call(nil, "NewInformerName", "")}
		ids := []twin{api["InformerNameAndResource"]}
		p.repeat(steps{
			"new":     func() { names = append(names, p.call(nil, "NewInformerName", oneOf(p, "name", "a", "b"))) },
			"Name":    func() { p.call(oneOf(p, "of", names...), "Name") },
			"Release": func() { p.call(oneOf(p, "of", names...), "Release") },
			"WithResource": func() {
				gvr := schema.GroupVersionResource{Group: "g", Version: "v", Resource: oneOf(p, "resource", "r", "s")}
				ids = append(ids, p.call(names[len(names)-1-p.upTo("age", len(names)-1)], "WithResource", gvr))
			},
			"reset": func() {
				if p.rarely("now") {
					p.call(nil, "ResetInformerNamesForTesting")
				}
			},
			"": func() {
				p.compare("identities", func(s *side) string {
					var state []any
					for _, id := range ids[max(0, len(ids)-3):] {
						isLast := id[s.index] == ids[len(ids)-1][s.index]
						state = append(state, s.get(id, "Reserved"), s.get(id, "Name"), s.get(id, "GroupVersionResource"), isLast)
					}
					return show(state, false)
				})
			},
		})
	})
}

func TestRealFIFOOptionConflicts(t *testing.T) {
	check(t, func(p *pair) {
		p.construct(nil, "NewRealFIFOWithOptions", fields{
			"AtomicEvents":          p.flip("atomic"),
			"UnlockWhileProcessing": p.flip("unlock"),
			"EmitDeltaTypeBookmark": p.flip("bookmarks"),
			"KnownObjects":          oneOf[any](p, "known", known{}, nil),
		})
	})
}

// compareHandlerName compares the name that a registration gives its handler.
func (p *pair) compareHandlerName(informer twin, add string, handler any) {
	p.compare("name of "+show(handler, false), func(s *side) string {
		checker := s.get(s.get(informer, add, handler), "HasSyncedChecker")
		return strings.ReplaceAll(s.get(checker, "Name").(string), "example.com/reinform/cache", "k8s.io/client-go/tools/cache")
	})
}

func TestHandlerNames(t *testing.T) {
	check(t, func(p *pair) {
		idle := &idleHandler{}
		funcs := fields{
			"AddFunc":    oneOf[any](p, "add", nil, ignoreOne, idle.OnDelete, func(any) {}),
			"UpdateFunc": oneOf[any](p, "update", nil, ignoreTwo, idle.OnUpdate, func(any, any) {}),
			"DeleteFunc": oneOf[any](p, "delete", nil, ignoreOne, idle.OnDelete),
		}
		for _, handler := range []any{
			named{"ResourceEventHandlerFuncs", funcs}, pointerTo{"ResourceEventHandlerFuncs", funcs},
			p.handler(""), idle, (*idleHandler)(nil), struct{ *idleHandler }{}, &struct{ idleHandler }{}, nil,
		} {
			p.compareHandlerName(p.idleInformer(), "AddEventHandler", handler)
		}
	})
}

type idleHandler struct{}

func (*idleHandler) OnAdd(any, bool) {}

func (*idleHandler) OnUpdate(any, any) {}

func (*idleHandler) OnDelete(any) {}

func ignoreOne(any) {}

func ignoreTwo(any, any) {}

func (p *pair) idleInformer() twin {
	return p.construct(nil, "NewSharedIndexInformer", nil, &thing{}, 0, map[string]any{})
}

// If the first list arrives while an earlier delta is being processed, client-go
// counts that delta as the list, and reports a sync with the list still queued.
func TestDiffersRealFIFONoEarlySync(t *testing.T) {
	differs(t, "before the list: true, after: true", "before the list: false, after: true", func(s *side) string {
		queue := s.get(nil, "NewRealFIFOWithOptions", fields{"AtomicEvents": true, "UnlockWhileProcessing": true})
		s.do(queue, "Resync")
		inProcess(s, queue, func() string { return show(s.get(queue, "Replace", burst(1), "1"), false) })
		before := s.get(queue, "HasSynced")
		s.do(queue, "Pop", noting("process"))
		return fmt.Sprintf("before the list: %v, after: %v", before, s.get(queue, "HasSynced"))
	})
}

// client-go queues the caller's slice itself, so reusing it changes the list.
func TestDiffersRealFIFOOwnsList(t *testing.T) {
	const popped = `Deltas{Delta{Type:DeltaType"ReplacedAll" Object:ReplacedAllInfo{Objects:{%s}}}}`
	differs(t, fmt.Sprintf(popped, "reused@2"), fmt.Sprintf(popped, "listed@1"), func(s *side) string {
		queue := s.get(nil, "NewRealFIFOWithOptions", fields{"AtomicEvents": true})
		list := []any{newThing("listed", 1)}
		must(queue.(interface{ Replace([]any, string) error }).Replace(list, ""))
		list[0] = newThing("reused", 2)
		return show(s.get(queue, "Pop", noting("process")), false)
	})
}

// To label a trace, client-go asks for the key of whatever it pops from a long
// queue. A key function that asserts the type of its objects then panics.
func TestDiffersRealFIFOKeysOnlyObjects(t *testing.T) {
	differs(t, "[cache.SyncAllInfo]", "[]", func(s *side) string {
		var keyed []string
		queue := s.get(nil, "NewRealFIFOWithOptions", fields{"AtomicEvents": true, "KeyFunction": func(obj any) (string, error) {
			keyed = append(keyed, fmt.Sprintf("%T", obj))
			return "", nil
		}})
		for range 12 {
			s.do(queue, "Resync")
		}
		s.do(queue, "Pop", noting("process"))
		return fmt.Sprint(keyed)
	})
}

// client-go's DeltaFIFO, unlike its other queues, is done before the last initial
// object has been processed, so a waiter can read a store that lacks it.
func TestDiffersDeltaFIFODoneAfterProcessing(t *testing.T) {
	differs(t, "during: closed=true, after: closed=true", "during: closed=false, after: closed=true", func(s *side) string {
		queue := eachQueue["DeltaFIFO"](s)
		s.do(queue, "Replace", burst(1), "1")
		done := func() string { return show(s.get(queue, "Done"), false) }
		return "during: " + inProcess(s, queue, done) + ", after: " + done()
	})
}
