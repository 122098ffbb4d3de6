package synctrack

import (
	"sync"
	"sync/atomic"
)

// Lazy is a value that is computed on demand and kept until Notify. Set Evaluate
// before use. An evaluation from before a Notify may overlap one from after it.
type Lazy[T any] struct {
	Evaluate func() (T, error)

	current atomic.Pointer[generation[T]]
}

// generation is the value between one Notify and the next.
type generation[T any] struct {
	evaluate   func() (T, error)
	evaluating sync.Mutex
	value      atomic.Pointer[T] // nil until an evaluation succeeds
}

// Notify discards the value, so that the next Get evaluates. It never waits.
func (z *Lazy[T]) Notify() {
	z.current.Store(&generation[T]{evaluate: z.Evaluate})
}

// Get returns the value. If there is none, one caller evaluates while the others
// wait for it. A failure is not kept: the next caller evaluates again.
func (z *Lazy[T]) Get() (T, error) {
	if z.current.Load() == nil {
		z.current.CompareAndSwap(nil, &generation[T]{evaluate: z.Evaluate})
	}
	g := z.current.Load()
	if g.value.Load() == nil {
		g.evaluating.Lock()
		defer g.evaluating.Unlock()
	}
	if kept := g.value.Load(); kept != nil {
		return *kept, nil
	}
	fresh, err := g.evaluate()
	if err == nil {
		g.value.Store(&fresh)
	}
	return fresh, err
}
