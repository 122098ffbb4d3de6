//go:build !before_v37

package ops

import (
	"fmt"
	"maps"
	"testing"

	upcache "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"example.com/reinform/cache"
)

func init() {
	maps.Copy(api, map[string]twin{
		"NewIntegerResourceVersionMutationCacheWithOptions": {upcache.NewIntegerResourceVersionMutationCacheWithOptions, cache.NewIntegerResourceVersionMutationCacheWithOptions},
		"NewTypedSharedIndexInformer":                       {upcache.NewTypedSharedIndexInformer[*thing], cache.NewTypedSharedIndexInformer[*thing]},
		"DeletedObject":                                     {upcache.DeletedObject[*thing]{}, cache.DeletedObject[*thing]{}},
		"TypedResourceEventHandlerFuncs":                    {upcache.TypedResourceEventHandlerFuncs[*thing]{}, cache.TypedResourceEventHandlerFuncs[*thing]{}},
		"TypedResourceEventHandlerDetailedFuncs":            {upcache.TypedResourceEventHandlerDetailedFuncs[*thing]{}, cache.TypedResourceEventHandlerDetailedFuncs[*thing]{}},
		"TypedFilteringResourceEventHandler":                {upcache.TypedFilteringResourceEventHandler[*thing]{}, cache.TypedFilteringResourceEventHandler[*thing]{}},
	})
}

func (p *pair) deletedObject() named {
	deleted := fields{"OptionalObj": oneOf(p, "object", p.thing(), nil)}
	if p.flip("inferred") {
		deleted["FinalStateUnknown"] = fields{"Key": oneOf(p, "key", "a", "x/a", "x/y/z", "/a", ""), "Obj": deleted["OptionalObj"]}
	}
	return named{"DeletedObject", deleted}
}

func TestTypedHandlerAdapters(t *testing.T) {
	check(t, func(p *pair) {
		handler := p.value(p.handler("Typed"))
		p.repeat(steps{
			"OnAdd":    func() { p.call(handler, "OnAdd", p.thing(), p.flip("initial")) },
			"OnUpdate": func() { p.call(handler, "OnUpdate", p.thing(), p.thing()) },
			"OnDelete": func() { p.call(handler, "OnDelete", p.deletedObject()) },
			"DeletedObject": func() {
				p.call(p.deletedObject(), oneOf(p, "method", "GetKey", "GetObjectName", "GetName", "GetNamespace"))
			},
		})
	})
}

func TestTypedInformerAndIndexer(t *testing.T) {
	check(t, func(p *pair) {
		informer := p.construct(nil, "NewTypedSharedIndexInformer", p.idleInformer())
		indexer := p.construct(informer, "GetTypedIndexer")
		index := func() string { return oneOf(p, "index", "first", "second") }
		p.repeat(steps{
			"Add": func() { p.call(indexer, "Add", p.thing()) },
			"AddTypedIndexers": func() {
				typed := func(o *thing) ([]string, error) { return byTag(o) }
				p.call(oneOf(p, "to", informer, indexer), "AddTypedIndexers", map[string]any{index(): typed})
			},
			"TypedIndex":   func() { p.callAnyOrder(indexer, "TypedIndex", index(), p.thing()) },
			"ByTypedIndex": func() { p.callAnyOrder(indexer, "ByTypedIndex", index(), oneOf(p, "value", "r", "g", "none")) },
		})
		p.construct(informer, "AddTypedEventHandler", p.handler("Typed"), fields{}, fields{})
		p.compareHandlerName(informer, "AddTypedEventHandler", p.handler("Typed"))
	})
}

// If OnDelete has seen a later version than the store holds, client-go hands out
// its private record of the deletion, on which callers' type assertions panic.
func TestDiffersMutationCacheHidesDeleted(t *testing.T) {
	differs(t, `*cache.tombstone, true, nil`, `nil, false, nil`, func(s *side) string {
		store := s.get(nil, "NewStore", api["MetaNamespaceKeyFunc"])
		s.do(store, "Add", newThing("a", 1))
		mutations := s.get(nil, "NewIntegerResourceVersionMutationCacheWithOptions", klog.Background(), store, fields{})
		s.do(mutations, "OnDelete", newThing("a", 2))
		results := s.do(mutations, "GetByKey", "a")
		if results[0] != nil {
			return fmt.Sprintf("%T, %s", results[0], showAll(results[1:], false))
		}
		return showAll(results, false)
	})
}
