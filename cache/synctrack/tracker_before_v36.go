//go:build before_v36

package synctrack

import (
	"sync"
	"sync/atomic"
)

// AsyncTracker tracks keys that workers finish in any order.
type AsyncTracker[T comparable] struct {
	// UpstreamHasSynced reports whether the source has synced. It is required, and
	// is called under no lock.
	UpstreamHasSynced func() bool

	mu         sync.Mutex // guards unfinished
	unfinished map[T]bool
}

func (t *AsyncTracker[T]) Start(key T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.unfinished) == 0 {
		t.unfinished = map[T]bool{}
	}
	t.unfinished[key] = true
}

func (t *AsyncTracker[T]) Finished(key T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.unfinished, key)
}

// HasSynced reports whether the source has synced and every started key is finished.
func (t *AsyncTracker[T]) HasSynced() bool { return t.UpstreamHasSynced() && t.idle() }

func (t *AsyncTracker[T]) idle() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.unfinished) == 0
}

// SingleFileTracker tracks work that is finished exactly once for each start,
// and so only needs counting.
type SingleFileTracker struct {
	// UpstreamHasSynced reports whether the source has synced. It is required.
	UpstreamHasSynced func() bool

	unfinished atomic.Int64
}

func (t *SingleFileTracker) Start() { t.unfinished.Add(1) }

func (t *SingleFileTracker) Finished() {
	if t.unfinished.Add(-1) < 0 {
		panic(finishedTooOften)
	}
}

// HasSynced reports whether the source has synced and all started work is finished.
func (t *SingleFileTracker) HasSynced() bool {
	return t.UpstreamHasSynced() && t.unfinished.Load() <= 0
}
