package scan

import (
	"go/types"
	"slices"
)

var (
	addMethods = []string{"AddEventHandler", "AddEventHandlerWithOptions", "AddEventHandlerWithResyncPeriod"}
	// telling are the methods by which an implementation is known. They mention
	// types of tools/cache, so they come from packages that are type-checked.
	telling = append([]string{"RemoveEventHandler", "GetStore", "GetController", "AddIndexers", "GetIndexer"}, addMethods...)
)

// informer returns SharedIndexInformer, or nil if tools/cache is not whole.
func (c *checker) informer() types.Type {
	cache := c.checked[c.graph.byPath[cachePath]]
	if cache == nil {
		return nil
	}
	object := cache.Scope().Lookup("SharedIndexInformer")
	if object == nil {
		return nil
	}
	for _, name := range telling {
		if found, _ := method(object.Type(), name); found == nil {
			return nil
		}
	}
	return object.Type()
}

func (c *checker) findHazards(info *types.Info) {
	informer := c.informer()
	if informer == nil {
		return
	}
	for _, object := range info.Defs {
		name, ok := object.(*types.TypeName)
		if !ok {
			continue
		}
		if _, named := name.Type().(*types.Named); !named {
			continue
		}
		if reason := hazardOf(name.Type(), informer); reason != "" {
			c.hazards = append(c.hazards, Hazard{c.fset.Position(name.Pos()), name.Pkg().Name() + "." + name.Name(), reason})
		}
	}
}

// hazardOf says what the added method would do to a type, or "" if no harm.
func hazardOf(t, informer types.Type) string {
	var routes [][]int
	for _, name := range telling {
		have, route := method(t, name)
		want, _ := method(informer, name)
		if have == nil || !types.Identical(have.Type(), want.Type()) {
			return ""
		}
		routes = append(routes, route)
	}
	added, addedRoute := method(t, Method)
	// A type that takes everything from one field is as safe as that field's
	// type, which is judged where it is declared.
	if !slices.ContainsFunc(routes, func(route []int) bool { return len(route) == 0 || route[0] != routes[0][0] }) &&
		(added == nil || len(addedRoute) == 0 || addedRoute[0] == routes[0][0]) {
		return ""
	}
	if added == nil {
		return "implements SharedIndexInformer, but lacks the added method"
	}
	for _, name := range addMethods {
		if _, route := method(t, name); len(route) < len(addedRoute) || !slices.Equal(route[:len(addedRoute)], addedRoute) {
			return "overrides " + name + ", and the added method would go around that"
		}
	}
	return ""
}

// method finds a method of t or *t, and the embedded fields that lead to it.
func method(t types.Type, name string) (*types.Func, []int) {
	object, index, _ := types.LookupFieldOrMethod(t, true, nil, name)
	found, ok := object.(*types.Func)
	if !ok {
		return nil, nil
	}
	return found, index[:len(index)-1]
}
