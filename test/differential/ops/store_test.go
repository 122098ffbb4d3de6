package ops

import (
	"fmt"
	"maps"
	"testing"

	featuretesting "k8s.io/client-go/features/testing"
)

var indexFuncs = map[string]any{"tag": byTag, "namespace": byNamespace, "version": byVersion}

// withEachGate runs property with the gate that stores read on, and then off.
func withEachGate(t *testing.T, property func(p *pair)) {
	if !sinceV36 {
		check(t, property)
		return
	}
	for _, on := range []bool{true, false} {
		t.Run(fmt.Sprint("AtomicFIFO=", on), func(t *testing.T) {
			featuretesting.SetFeatureDuringTest(t, "AtomicFIFO", on)
			check(t, property)
		})
	}
}

func (p *pair) indexers() map[string]any {
	chosen := map[string]any{}
	for _, name := range []string{"tag", "namespace", "version"} {
		if p.flip("index " + name) {
			chosen[name] = indexFuncs[name]
		}
	}
	return chosen
}

func (p *pair) storeOptions() (options []any) {
	if p.flip("with transformer") {
		options = append(options, p.construct(nil, "WithTransformer", p.transform()))
	}
	if sinceV36 && p.flip("with metrics") {
		options = append(options, p.construct(nil, "WithStoreMetrics", p.identity(), oneOf[any](p, "provider", metrics, nil)))
	}
	return options
}

// unindexable is an object on which byVersion fails. It has a key of its own,
// since with several the panic would name any one of them.
func (p *pair) unindexable() *thing {
	o := p.thing()
	o.Namespace, o.Name, o.Labels["fail"] = "", "unindexable", "index"
	return o
}

func (p *pair) transaction() fields {
	return fields{"Object": p.object(), "Type": oneOf(p, "type", "Add", "Update", "Delete", "Other")}
}

// storeSteps are the methods of Store.
func (p *pair) storeSteps(store twin) steps {
	all := steps{
		"Add":      func() { p.call(store, "Add", p.object()) },
		"Update":   func() { p.call(store, "Update", p.object()) },
		"Delete":   func() { p.call(store, "Delete", p.object()) },
		"Get":      func() { p.call(store, "Get", p.object()) },
		"GetByKey": func() { p.call(store, "GetByKey", p.key()) },
		"List":     func() { p.callAnyOrder(store, "List") },
		"Replace":  func() { p.call(store, "Replace", p.objects(), p.version()) },
		"Resync":   func() { p.call(store, "Resync") },
		"": func() {
			p.callAnyOrder(store, "ListKeys")
			if sinceV36 {
				p.call(store, "LastStoreSyncResourceVersion")
			}
		},
	}
	if sinceV36 {
		all["Bookmark"] = func() { p.call(store, "Bookmark", p.version()) }
	}
	return all
}

// withIndexSteps adds the methods that Indexer and ThreadSafeStore share. After
// an index function has failed, client-go's contents depend on map order, so
// the history ends there.
func (p *pair) withIndexSteps(store twin, all steps) steps {
	index := func() string { return oneOf(p, "index", "tag", "namespace", "version", "unknown") }
	value := func() string { return oneOf(p, "value", "r", "g", "x", "", "1", "b") }
	maps.Copy(all, steps{
		"Index":       func() { p.callAnyOrder(store, "Index", index(), oneOf[any](p, "probe", p.object(), p.unindexable())) },
		"ByIndex":     func() { p.callAnyOrder(store, "ByIndex", index(), value()) },
		"IndexKeys":   func() { p.call(store, "IndexKeys", index(), value()) },
		"AddIndexers": func() { p.call(store, "AddIndexers", p.indexers()) },
		"contents": func() {
			p.call(store, "GetIndexers")
			p.callAnyOrder(store, "List")
			for _, name := range []string{"tag", "namespace", "version", "unknown"} {
				values, _ := p.callAnyOrder(store, "ListIndexFuncValues", name)[0].([]string)
				for _, value := range values {
					p.callAnyOrder(store, "ByIndex", name, value)
				}
			}
		},
	})
	for name, step := range all {
		all[name] = func() {
			if p.panicked {
				p.flip("after the end") // rapid wants every step to draw
				return
			}
			step()
		}
	}
	return all
}

func TestStoreAndIndexer(t *testing.T) {
	withEachGate(t, func(p *pair) {
		constructor, args := "NewStore", []any{p.keyFunc()}
		if p.flip("indexer") {
			constructor, args = "NewIndexer", append(args, p.indexers())
		}
		if sinceV36 || constructor == "NewStore" {
			args = append(args, p.storeOptions()...)
		}
		store := p.construct(nil, constructor, args...)
		all := p.storeSteps(store)
		all["Transaction"] = func() {
			p.call(store, "Transaction", listOf(p, func() any { return p.transaction() })...)
		}
		all["index failure"] = func() {
			if !p.rarely("now") {
				return
			}
			switch bad := p.unindexable(); oneOf(p, "through", "Add", "Replace", "Transaction") {
			case "Add":
				p.call(store, "Add", bad)
			case "Replace":
				p.call(store, "Replace", []any{p.thing(), bad}, "1")
			default:
				p.call(store, "Transaction", fields{"Object": bad, "Type": "Add"}, fields{"Object": oneOf(p, "then", bad, p.thing()), "Type": "Delete"})
			}
		}
		p.repeat(p.withIndexSteps(store, all))
	})
}

func TestThreadSafeStore(t *testing.T) {
	withEachGate(t, func(p *pair) {
		args := []any{p.indexers(), map[string]any{}}
		if sinceV36 && p.flip("with metrics") {
			args = append(args, p.construct(nil, "WithThreadSafeStoreMetrics", p.identity(), oneOf[any](p, "provider", metrics, nil)))
		}
		store := p.construct(nil, "NewThreadSafeStore", args...)
		all := p.storeSteps(store)
		delete(all, "GetByKey")
		if sinceV36 {
			all["DeleteWithObject"] = func() { p.call(store, "DeleteWithObject", p.key(), p.object()) }
		}
		maps.Copy(all, steps{
			"Add":    func() { p.call(store, "Add", p.key(), p.object()) },
			"Update": func() { p.call(store, "Update", p.key(), p.object()) },
			"Delete": func() { p.call(store, "Delete", p.key()) },
			"Get":    func() { p.call(store, "Get", p.key()) },
			"Replace": func() {
				items := map[string]any{}
				for _, obj := range p.objects() {
					items[p.key()] = obj
				}
				p.call(store, "Replace", items, p.version())
			},
			"Transaction": func() {
				p.call(store, "Transaction", listOf(p, func() any {
					return fields{"Key": p.key(), "Transaction": p.transaction()}
				})...)
			},
			"index failure": func() {
				if p.rarely("now") {
					p.call(store, "Add", "unindexable", p.unindexable())
				}
			},
		})
		p.repeat(p.withIndexSteps(store, all))
	})
}

func TestUndeltaStore(t *testing.T) {
	check(t, func(p *pair) {
		push := callback(func(s *side, args []any) []any {
			s.note("push", show(args[0], true))
			return nil
		})
		p.repeat(p.storeSteps(p.construct(nil, "NewUndeltaStore", push, p.keyFunc())))
	})
}

func TestFakeCustomStore(t *testing.T) {
	check(t, func(p *pair) {
		funcs, failed := fields{}, fmt.Errorf("failed")
		for _, f := range [][]any{
			{"Add", failed}, {"Update", failed}, {"Delete", failed}, {"Replace", failed}, {"Resync", failed},
			{"List", []any{"x"}}, {"ListKeys", []string{"x"}}, {"Get", "x", true, failed}, {"GetByKey", "y", true, failed},
			{"Bookmark"}, {"LastStoreSyncResourceVersion", "7"},
		} {
			if name := f[0].(string); (sinceV36 || name != "Bookmark" && name != "LastStoreSyncResourceVersion") && p.flip(name) {
				funcs[name+"Func"] = noting(name, f[1:]...)
			}
		}
		p.repeat(p.storeSteps(p.value(pointerTo{"FakeCustomStore", funcs})))
	})
}
