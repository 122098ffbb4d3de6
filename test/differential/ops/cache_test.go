package ops

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"example.com/reinform/cache"
)

func (p *pair) passTime() {
	time.Sleep(oneOf(p, "time passes", time.Second, time.Nanosecond, 2*time.Second, 5*time.Minute))
}

func TestExpirationCache(t *testing.T) {
	withEachGate(t, func(p *pair) {
		ttl := oneOf(p, "ttl", 2*time.Second, 0, -time.Second)
		policy := pointerTo{"TTLPolicy", fields{"TTL": ttl, "Clock": clock.RealClock{}}}
		if p.flip("fake policy") {
			policy = pointerTo{"FakeExpirationPolicy", fields{
				"NeverExpire": sets.New("a", "x/a", "x/b"),
				"RetrieveKeyFunc": callback(func(s *side, args []any) []any {
					return s.do(nil, "MetaNamespaceKeyFunc", reflect.ValueOf(args[0]).Elem().FieldByName("Obj").Interface())
				}),
			}}
		}
		evicted := [2]chan string{make(chan string, 100), make(chan string, 100)}
		var store twin
		switch oneOf(p, "constructor", "ttl", "policy", "fake") {
		case "ttl":
			store = p.construct(nil, "NewTTLStore", p.keyFunc(), ttl)
		case "policy":
			store = p.construct(nil, "NewExpirationStore", p.keyFunc(), policy)
		case "fake":
			report := oneOf[any](p, "report", twin{evicted[0], evicted[1]}, nil)
			store = p.construct(nil, "NewFakeExpirationStore", p.keyFunc(), report, policy, clock.RealClock{})
		}
		all := p.storeSteps(store)
		all["wait"] = p.passTime
		state := all[""]
		all[""] = func() {
			state()
			p.compare("evicted", func(s *side) string {
				var keys []string
				for len(evicted[s.index]) > 0 {
					keys = append(keys, <-evicted[s.index])
				}
				return show(keys, true)
			})
		}
		p.repeat(all)
	})
}

// unsteadyLookup fails for one key, and finds nothing for another even if the
// index has just named it.
func unsteadyLookup(indexer cache.KeyGetter, key string) (any, bool, error) {
	switch key {
	case "y/a":
		return nil, false, nil
	case "y/c":
		return nil, false, errors.New("lookup failed")
	}
	return indexer.GetByKey(key)
}

func (p *pair) mutationCache(store twin) twin {
	indexer := oneOf[any](p, "indexer", store, store, nil)
	ttl, includeAdds := oneOf(p, "ttl", 2*time.Second, 0), p.flip("include adds")
	const withOptions = "NewIntegerResourceVersionMutationCacheWithOptions"
	if _, exists := api[withOptions]; exists && p.flip("with options") {
		return p.construct(nil, withOptions, klog.Background(), store, fields{
			"Indexer": indexer, "TTL": ttl, "IncludeAdds": includeAdds, "MaxCacheSize": oneOf(p, "size", 2, 0, 3),
		})
	}
	return p.construct(nil, "NewIntegerResourceVersionMutationCache", klog.Background(), store, indexer, ttl, includeAdds)
}

func TestMutationCache(t *testing.T) {
	check(t, func(p *pair) {
		store := p.construct(nil, "NewIndexer", api["MetaNamespaceKeyFunc"], indexFuncs)
		if p.flip("unsteady") {
			store = unsteady(store)
		}
		mutations := p.mutationCache(store)
		// The store is never behind a deletion that was reported: TestDiffersMutationCacheHidesDeleted.
		deletedAt := 0
		stored := func() *thing {
			o := p.thing()
			if version, err := strconv.Atoi(o.ResourceVersion); err != nil || version < deletedAt {
				o.ResourceVersion = strconv.Itoa(deletedAt)
			}
			return o
		}
		mutate := func() { p.call(mutations, "Mutation", oneOf[any](p, "object", p.object(), p.thing(), p.unindexable())) }
		all := steps{
			"Mutation":       mutate,
			"Mutation again": mutate,
			"GetByKey":       func() { p.call(mutations, "GetByKey", p.key()) },
			"ByIndex": func() {
				query := oneOf(p, "query", []any{"tag", "g"}, []any{"namespace", "x"}, []any{"namespace", "y"}, []any{"version", "1"}, []any{"unknown", ""})
				p.call(mutations, "ByIndex", query...)
			},
			"store add":    func() { p.call(store, "Add", stored()) },
			"store delete": func() { p.call(store, "Delete", p.thing()) },
			"wait":         p.passTime,
		}
		if reflect.ValueOf(mutations[0]).MethodByName("OnDelete").IsValid() {
			all["OnAddOrUpdate"] = func() { p.call(mutations, "OnAddOrUpdate", p.thing()) }
			all["OnDelete"] = func() {
				o := p.thing()
				if version, err := strconv.Atoi(o.ResourceVersion); err == nil {
					deletedAt = max(deletedAt, version)
				}
				p.call(store, "Delete", o)
				p.call(mutations, "OnDelete", o)
			}
		}
		p.repeat(all)
		for _, key := range slices.Backward(allKeys) {
			p.call(mutations, "GetByKey", key)
		}
	})
}
