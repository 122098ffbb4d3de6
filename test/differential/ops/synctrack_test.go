package ops

import (
	"errors"
	"testing"
)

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

func TestLazy(t *testing.T) {
	check(t, func(p *pair) {
		evaluate := func() fields {
			return fields{"Evaluate": noting("evaluate", p.upTo("value", 9), oneOf(p, "error", nil, errors.New("failed")))}
		}
		lazy := p.value(named{"Lazy", evaluate()})
		p.repeat(steps{
			"Get":      func() { p.call(lazy, "Get") },
			"Notify":   func() { p.call(lazy, "Notify") },
			"Evaluate": func() { p.set(lazy, evaluate()) },
		})
	})
}
