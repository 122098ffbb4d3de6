package cache

import (
	"crypto/rand"
	"reflect"
	"slices"

	"example.com/reinform/internal/fanout"
	"example.com/reinform/internal/ingest"
	"example.com/reinform/internal/table"
)

// The methods here that take a storeWriter change a shared informer's store and
// tell its handlers, so that both see one order of events.

func (s *sharedIndexInformer) storeObject(w *storeWriter, key string, obj any) {
	route := s.router()
	before := route.stored(w.contents(), key)
	old, existed := w.apply(table.Change{Key: key, Object: obj}, versionOf(obj))
	s.detector.AddObject(obj)
	event := eventFor(ingest.Change{Old: old, Object: obj, Existed: existed}, false)
	if existed && s.someNotSyncing.Load() {
		event.Kind = updateKind(old, obj)
	}
	s.hub.Append(key, event)
	route.change(key, event, before, route.stored(w.contents(), key))
}

// removeObject gives handlers final or, if that is nil, the stored object. Those
// without a scope hear of an object that was not stored if evenIfMissing is set.
func (s *sharedIndexInformer) removeObject(w *storeWriter, key string, final any, version table.Version, evenIfMissing bool) {
	route := s.router()
	before := route.stored(w.contents(), key)
	old, existed := w.apply(table.Change{Key: key, Delete: true}, version)
	route.remove(key, old, final, before)
	if final == nil {
		final, evenIfMissing = old, false
	}
	if existed || evenIfMissing {
		s.hub.Append(key, fanout.Event{Kind: fanout.Delete, Object: final})
	}
}

// refreshObject may exchange a stored object for its listed copy. Handlers hear of
// it with the rest of the list. The indexes move only then, so it does not if a
// transform or a new default has put the copy into other scopes.
func (s *sharedIndexInformer) refreshObject(w *storeWriter, key string, listed any) {
	if route := s.router(); slices.Equal(route.stored(w.contents(), key), route.computed(listed)) {
		w.refresh(key, listed)
		s.refreshed = true
	}
}

// reindexRefreshed comes before a handler joins scope, which may be nil. If no handler
// has a scope in that index, refreshObject has not looked at it, and a copy from an
// unfinished list may stand in the scopes of the object that it replaced.
func (s *sharedIndexInformer) reindexRefreshed(w *storeWriter, scope *fanout.Scope) {
	route := s.router()
	if !s.refreshed || scope == nil || slices.Contains(route.indexes, scope.Index) {
		return
	}
	unchecked := router{s, []int{scope.Index}}
	for key, obj := range w.snapshot().All() {
		if !slices.Equal(unchecked.stored(w.contents(), key), unchecked.computed(obj)) {
			before := route.stored(w.contents(), key)
			w.apply(table.Change{Key: key, Object: obj}, table.Version{})
			route.change(key, fanout.Event{Kind: fanout.SameVersion, Old: obj, Object: obj}, before, route.stored(w.contents(), key))
		}
	}
}

// publishList follows the replacement of old by list. inOrder and oneByOne say how client-go's queue would have passed it on.
func (s *sharedIndexInformer) publishList(w *storeWriter, list *ingest.List, old *table.Contents, initial, inOrder, oneByOne bool) {
	s.refreshed = false
	if inOrder {
		s.publishTombstones(list, old)
	}
	for change := range list.Changes(old.Rows(), oneByOne) {
		s.hub.Append(change.Key, listedEventFor(change, initial))
	}
	// Scopes go by the store and not by the list, which may have a key twice.
	if route, rows := s.router(), w.contents().Rows(); len(route.indexes) > 0 {
		for key, obj := range rows.All() {
			change := ingest.Change{Key: key, Object: obj}
			change.Old, change.Existed = old.Rows().Get(change.Key)
			route.change(change.Key, listedEventFor(change, initial), route.stored(old, change.Key), route.stored(w.contents(), change.Key))
		}
	}
	if !inOrder {
		s.publishTombstones(list, old)
	}
}

func (s *sharedIndexInformer) publishTombstones(list *ingest.List, old *table.Contents) {
	route := s.router()
	for key, obj := range list.Vanished(old.Rows()) {
		event := tombstoneFor(key, obj)
		s.hub.Append(key, event)
		route.remove(key, event.Object, nil, route.stored(old, key))
	}
}

func (s *sharedIndexInformer) publishResync(w *storeWriter) { s.hub.Resync(w.objectsIn) }

// listedEventFor is eventFor, and tells what a relist found unchanged from the rest.
func listedEventFor(change ingest.Change, isInInitialList bool) fanout.Event {
	event := eventFor(change, isInInitialList)
	if change.Existed {
		event.Kind = updateKind(change.Old, change.Object)
	}
	if event.Kind == fanout.SameVersion && reflect.TypeOf(change.Object).Kind() == reflect.Pointer && change.Old == change.Object {
		event.Kind = fanout.SameObject
	}
	return event
}

// eventFor returns the add or the update that handlers get for a stored object.
func eventFor(change ingest.Change, isInInitialList bool) fanout.Event {
	switch {
	case change.Existed:
		return fanout.Event{Kind: fanout.Update, Old: change.Old, Object: change.Object}
	case isInInitialList:
		return fanout.Event{Kind: fanout.InitialAdd, Object: change.Object}
	}
	return fanout.Event{Kind: fanout.Add, Object: change.Object}
}

func tombstoneFor(key string, obj any) fanout.Event {
	return fanout.Event{Kind: fanout.Delete, Object: DeletedFinalStateUnknown{Key: key, Obj: obj}}
}

// updateKind counts an update that does not move the resourceVersion as a resync, as client-go does.
func updateKind(old, obj any) fanout.Kind {
	if version := versionOf(obj); version.Set && version == versionOf(old) {
		return fanout.SameVersion
	}
	return fanout.Update
}

// A shared informer is itself a ResourceEventHandler, as client-go's is. Tests
// use that to give its handlers an event that the store knows nothing of.
var _ ResourceEventHandler = (*sharedIndexInformer)(nil)

func (s *sharedIndexInformer) OnAdd(obj any, isInInitialList bool) {
	s.detector.AddObject(obj)
	s.announce(eventFor(ingest.Change{Object: obj}, isInInitialList))
}

func (s *sharedIndexInformer) OnUpdate(oldObj, newObj any) {
	s.detector.AddObject(newObj)
	s.announce(fanout.Event{Kind: updateKind(oldObj, newObj), Old: oldObj, Object: newObj})
}

func (s *sharedIndexInformer) OnDelete(obj any) {
	s.announce(fanout.Event{Kind: fanout.Delete, Object: obj})
}

func (s *sharedIndexInformer) announce(event fanout.Event) {
	key, err := s.store.keyFunc(event.Object)
	if err != nil {
		key = rand.Text() // so that a coalescing handler merges it with nothing
	}
	w := s.store.lock()
	defer w.unlock()
	s.hub.Append(key, event)
	route := s.router()
	switch tombstone, isTombstone := event.Object.(DeletedFinalStateUnknown); {
	case isTombstone:
		// Its key may be stored in scopes that the object it carries is not in.
		last, _ := w.contents().Rows().Get(tombstone.Key)
		route.remove(key, tombstoneFor(tombstone.Key, last).Object, nil, route.stored(w.contents(), tombstone.Key))
	case event.Kind == fanout.Delete:
		route.remove(key, event.Object, nil, route.computed(event.Object))
	default:
		route.change(key, event, route.computed(event.Old), route.computed(event.Object))
	}
}
