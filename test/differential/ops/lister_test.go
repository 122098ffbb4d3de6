package ops

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

func (p *pair) selector() labels.Selector {
	notRed, err := labels.Parse("tags!=r")
	must(err)
	return oneOf(p, "selector", labels.Everything(), labels.SelectorFromSet(labels.Set{"tags": "r"}), notRed, labels.Nothing())
}

// compareAppended compares ListAll or ListAllByNamespace. How much they append
// before an error depends on map order.
func (p *pair) compareAppended(function string, args ...any) {
	p.compare(function+"("+showAll(args[1:], false)+")", func(s *side) string {
		var found []any
		if err := s.get(nil, function, append(args, func(obj any) { found = append(found, obj) })...); err != nil {
			return show(err, false)
		}
		return show(found, true)
	})
}

func TestListers(t *testing.T) {
	check(t, func(p *pair) {
		store := p.construct(nil, "NewIndexer", api["MetaNamespaceKeyFunc"], p.indexers())
		if p.rarely("unsteady") {
			store = unsteady(store)
		}
		lister := p.construct(nil, "NewGenericLister", store, schema.GroupResource{Group: "example.com", Resource: "things"})
		namespace := func() string { return oneOf(p, "namespace", "x", "", "y", "z") }
		scoped := func() twin {
			if p.flip("all namespaces") {
				return lister
			}
			return p.construct(lister, "ByNamespace", namespace())
		}
		p.repeat(steps{
			"Add":    func() { p.call(store, "Add", p.thing()) },
			"Delete": func() { p.call(store, "Delete", p.thing()) },
			"List":   func() { p.callAnyOrder(scoped(), "List", p.selector()) },
			"Get":    func() { p.call(scoped(), "Get", oneOf(p, "name", "a", "c", "x/a", "")) },
			"ListAll": func() {
				keyOnly := named{"ExplicitKey", "no metadata"}
				if p.rarely("with a bad object") {
					p.call(store, "Add", keyOnly)
				}
				p.compareAppended("ListAll", store, p.selector())
				p.compareAppended("ListAllByNamespace", store, namespace(), p.selector())
				p.call(store, "Delete", keyOnly)
			},
		})
	})
}

func TestKeyHelpers(t *testing.T) {
	check(t, func(p *pair) {
		text := func() string { return oneOf(p, "text", "a", "x/a", "", "/", "/a", "x/", "x/y/z", "//") }
		name := func(name twin) {
			p.call(name, "String")
			p.call(name, "Parts")
			p.call(name, "AsNamespacedName")
		}
		all := steps{
			"split": func() { p.call(nil, "SplitMetaNamespaceKey", text()) },
			"parse": func() { name(p.call(nil, "ParseObjectName", text())) },
			"new":   func() { name(p.call(nil, "NewObjectName", text(), text())) },
			"meta":  func() { name(p.call(nil, "MetaObjectToName", p.thing())) },
			"convert": func() {
				name(p.call(nil, "NamespacedNameAsObjectName", types.NamespacedName{Namespace: text(), Name: text()}))
			},
			"adapter": func() {
				index, obj := oneOf[any](p, "index", byTag, byVersion), oneOf[any](p, "object", p.object(), p.unindexable())
				keyFunc := p.construct(nil, "IndexFuncToKeyFuncAdapter", index)
				p.call(p.construct(nil, "NewStore", keyFunc), "Add", obj)
			},
			"deltas": func() {
				deltas := p.value(named{"Deltas", listOf(p, func() any { return fields{"Object": p.object()} })})
				p.call(deltas, "Oldest")
				p.call(deltas, "Newest")
			},
		}
		for _, function := range []string{
			"MetaNamespaceKeyFunc", "MetaNamespaceIndexFunc", "ObjectToName",
			"DeletionHandlingMetaNamespaceKeyFunc", "DeletionHandlingObjectToName",
		} {
			all[function] = func() { p.call(nil, function, oneOf[any](p, "object", p.object(), tombstone(text(), nil))) }
		}
		p.repeat(all)
	})
}
