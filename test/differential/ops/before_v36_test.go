//go:build before_v36

package ops

import (
	"maps"
	"testing"

	upcache "k8s.io/client-go/tools/cache"
	upsynctrack "k8s.io/client-go/tools/cache/synctrack"

	"example.com/reinform/cache"
	"example.com/reinform/cache/synctrack"
)

// metrics is never used: this release has none.
var metrics twin

func init() {
	maps.Copy(api, map[string]twin{
		"Pop":               {upcache.Pop, cache.Pop},
		"AsyncTracker":      {(*upsynctrack.AsyncTracker[string])(nil), (*synctrack.AsyncTracker[string])(nil)},
		"SingleFileTracker": {(*upsynctrack.SingleFileTracker)(nil), (*synctrack.SingleFileTracker)(nil)},
	})
}

func TestTrackers(t *testing.T) {
	check(t, func(p *pair) {
		source := func() fields { return fields{"UpstreamHasSynced": noting("asked", p.flip("synced"))} }
		kind := oneOf(p, "tracker", "AsyncTracker", "SingleFileTracker")
		tracker := p.value(named{kind, source()})
		report := func(method string) {
			if key := oneOf(p, "key", "a", "b"); kind == "AsyncTracker" {
				p.call(tracker, method, key)
			} else {
				p.call(tracker, method)
			}
		}
		p.repeat(steps{
			"Start":    func() { report("Start") },
			"Finished": func() { report("Finished") },
			"source":   func() { p.set(tracker, source()) },
			"":         func() { p.call(tracker, "HasSynced") },
		})
	})
}

func TestPop(t *testing.T) {
	check(t, func(p *pair) {
		queue := p.construct(nil, "NewRealFIFOWithOptions", fields{"KnownObjects": oneOf[any](p, "known", known{}, nil)})
		if p.panicked {
			return
		}
		p.call(queue, "Close")
		p.repeat(steps{
			"Add": func() { p.call(queue, "Add", p.object()) },
			"Pop": func() { p.call(nil, "Pop", queue) },
		})
	})
}
