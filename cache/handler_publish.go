package cache

import (
	"crypto/rand"
	"reflect"

	"example.com/reinform/internal/fanout"
	"example.com/reinform/internal/ingest"
	"example.com/reinform/internal/table"
)

// The methods here that take a storeWriter change a shared informer's store and
// tell its handlers, so that both see one order of events.

func (s *sharedIndexInformer) storeObject(w *storeWriter, key string, obj any) {
	old, existed := w.apply(table.Change{Key: key, Object: obj}, versionOf(obj))
	s.detector.AddObject(obj)
	event := eventFor(ingest.Change{Old: old, Object: obj, Existed: existed}, false)
	if existed && s.someNotSyncing.Load() {
		event.Kind = updateKind(old, obj)
	}
	s.hub.Append(key, event)
}

// removeObject gives handlers final or, if that is nil, the stored object. They
// hear of an object that was not stored only if evenIfMissing is set.
func (s *sharedIndexInformer) removeObject(w *storeWriter, key string, final any, version table.Version, evenIfMissing bool) {
	old, existed := w.apply(table.Change{Key: key, Delete: true}, version)
	if final == nil {
		final, evenIfMissing = old, false
	}
	if existed || evenIfMissing {
		s.hub.Append(key, fanout.Event{Kind: fanout.Delete, Object: final})
	}
}

// refreshObject may exchange a stored object for its listed copy. Handlers hear of it with the rest of the list.
func (s *sharedIndexInformer) refreshObject(w *storeWriter, key string, listed any) {
	w.refresh(key, listed)
}

// publishList follows the replacement of old by list. inOrder and oneByOne say how client-go's queue would have passed it on.
func (s *sharedIndexInformer) publishList(_ *storeWriter, list *ingest.List, old table.Contents, initial, inOrder, oneByOne bool) {
	tombstones := func(yield func(string, fanout.Event) bool) {
		for key, obj := range list.Vanished(old.Rows()) {
			if !yield(key, tombstoneFor(key, obj)) {
				return
			}
		}
	}
	arrivals := func(yield func(string, fanout.Event) bool) {
		for change := range list.Changes(old.Rows(), oneByOne) {
			event := eventFor(change, initial)
			if change.Existed {
				event.Kind = updateKind(change.Old, change.Object)
			}
			if event.Kind == fanout.SameVersion && reflect.TypeOf(change.Object).Kind() == reflect.Pointer && change.Old == change.Object {
				event.Kind = fanout.SameObject
			}
			if !yield(change.Key, event) {
				return
			}
		}
	}
	if !inOrder {
		tombstones, arrivals = arrivals, tombstones
	}
	s.hub.AppendAll(tombstones)
	s.hub.AppendAll(arrivals)
}

func (s *sharedIndexInformer) publishResync(w *storeWriter) { s.hub.Resync(w.snapshot()) }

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
}
