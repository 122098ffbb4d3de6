package bench

import (
	"sync"
	"testing"

	"k8s.io/client-go/tools/cache"
)

// visitor is a handler that waits to be told of a number of objects.
type visitor struct {
	missing  int
	complete sync.WaitGroup
}

func (v *visitor) OnAdd(any, bool) {
	if v.missing--; v.missing == 0 {
		v.complete.Done()
	}
}
func (*visitor) OnUpdate(_, _ any) {}
func (*visitor) OnDelete(any)      {}

// visit adds a handler, waits until it has seen all objects, and removes it.
func visit(informer cache.SharedInformer, objects int) error {
	handler := &visitor{missing: objects}
	handler.complete.Add(1)
	registration, err := informer.AddEventHandler(handler)
	if err != nil {
		return err
	}
	<-registration.HasSyncedChecker().Done()
	handler.complete.Wait() // On a busy machine, upstream can report a sync too early.
	return informer.RemoveEventHandler(registration)
}

func BenchmarkHandlerChurn(b *testing.B) {
	objects := scaled(10_000)
	informer := newInformer(listed(objects))
	defer start(b, informer)()
	awaitSync(b, informer)
	rounds(b, 20, func(int) { check(b, visit(informer, objects)) })
}
