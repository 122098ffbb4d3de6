package cache

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"example.com/reinform/internal/fanout"
	"example.com/reinform/internal/table"
)

// A Scope is the objects that have Value in the informer's index of that name,
// such as Scope{Index: NamespaceIndex, Value: "default"}. The zero value stands
// for all objects. See [HandlerOptions].
type Scope struct{ Index, Value string }

// String returns index=value, or nothing for the zero value.
func (s Scope) String() string {
	if s == (Scope{}) {
		return ""
	}
	return s.Index + "=" + s.Value
}

// resolve returns nil for the zero Scope.
func (s *sharedIndexInformer) resolve(scope Scope) (*fanout.Scope, error) {
	if scope == (Scope{}) {
		return nil, nil
	}
	number, _, err := s.store.objects.findIndex(scope.Index)
	if err != nil {
		return nil, fmt.Errorf("handler was not added because the informer has no index %q for its scope", scope.Index)
	}
	return &fanout.Scope{Index: number, Value: scope.Value}, nil
}

// objectsIn returns the stored objects of a scope, or all if that is nil.
func (w *storeWriter) objectsIn(scope *fanout.Scope) fanout.Snapshot {
	if scope == nil {
		return w.snapshot()
	}
	return w.contents().SnapshotWith(scope.Index, scope.Value)
}

// A router passes changes on to an informer's scoped handlers. It is for use
// under one storeWriter, which keeps new handlers out. It looks only at the
// indexes in which some handler has its scope, so without any it does nothing.
type router struct {
	informer *sharedIndexInformer
	indexes  []int
}

func (s *sharedIndexInformer) router() router { return router{s, s.hub.ScopedIndexes()} }

// A scopeSet is the scopes of one state of an object, sorted and distinct.
type scopeSet []fanout.Scope

func (set scopeSet) has(scope fanout.Scope) bool {
	_, found := slices.BinarySearchFunc(set, scope, func(a, b fanout.Scope) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Value, b.Value))
	})
	return found
}

// stored returns the scopes that contents remembers for key. It runs no index function.
func (r router) stored(contents *table.Contents, key string) (set scopeSet) {
	for _, index := range r.indexes {
		var few [4]string
		for _, value := range contents.AppendValues(few[:0], index, key) {
			set = append(set, fanout.Scope{Index: index, Value: value})
		}
	}
	return set
}

// computed returns the scopes of an object that is not stored. An index function
// that fails or panics gives none: fakes delete with an object that has little
// more than a name, and storing an object reports such a fault anyway.
func (r router) computed(obj any) (set scopeSet) {
	defer func() { _ = recover() }()
	for _, index := range r.indexes {
		if values, err := r.informer.store.objects.indexValues(index, obj); err == nil {
			for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
				set = append(set, fanout.Scope{Index: index, Value: value})
			}
		}
	}
	return set
}

// change routes an add or an update, which takes an object from the scopes before
// to the scopes after. No scope is shown a state that is outside it.
func (r router) change(key string, event fanout.Event, before, after scopeSet) {
	for _, scope := range before {
		if !after.has(scope) {
			r.informer.hub.AppendTo(scope, key, fanout.Event{Kind: fanout.Delete, Object: event.Old})
		}
	}
	for _, scope := range after {
		if event.Old == nil || before.has(scope) {
			r.informer.hub.AppendTo(scope, key, event)
		} else {
			r.informer.hub.AppendTo(scope, key, fanout.Event{Kind: fanout.Add, Object: event.Object})
		}
	}
}

// remove routes the delete of an object that was in the scopes before. The scopes
// that its final state has left get last, the state that they know.
func (r router) remove(key string, last, final any, before scopeSet) {
	var after scopeSet
	if final != nil && len(before) > 0 {
		after = r.computed(final)
	}
	for _, scope := range before {
		event := fanout.Event{Kind: fanout.Delete, Object: last}
		if after.has(scope) {
			event.Object = final
		}
		r.informer.hub.AppendTo(scope, key, event)
	}
}

// A scopeReceipt goes along with a registration through any wrappers, and shows
// whether an informer of this package has applied the scope that was asked for.
type scopeReceipt struct {
	scope   Scope
	applied atomic.Bool
}

// sign comes before the handler's first callback. The receipt may be nil.
func (r *scopeReceipt) sign(scope Scope) {
	if r != nil && r.scope == scope {
		r.applied.Store(true)
	}
}

// unsigned is false for nil, which stands for a handler without a scope.
func (r *scopeReceipt) unsigned() bool { return r != nil && !r.applied.Load() }
