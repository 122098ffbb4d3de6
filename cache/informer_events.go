package cache

import (
	"crypto/rand"

	"example.com/reinform/internal/fanout"
)

// A shared informer is itself a ResourceEventHandler, as client-go's is. Tests
// use that to give its handlers an event that the store knows nothing of.
var _ ResourceEventHandler = (*sharedIndexInformer)(nil)

func (s *sharedIndexInformer) OnAdd(obj any, isInInitialList bool) {
	s.detector.AddObject(obj)
	s.announce(fanout.Event{Kind: addKind(isInInitialList), Object: obj})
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
	w := s.store.objects.table.Lock()
	defer w.Unlock()
	s.hub.Append(key, event)
}
