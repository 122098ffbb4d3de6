//go:build !before_v36

package synctrack

import (
	"sync"
	"sync/atomic"
)

// latch is the named, one-way state of a tracker.
type latch struct {
	name string
	open atomic.Bool
	once sync.Once
	done chan struct{}
}

func (l *latch) release() {
	l.once.Do(func() {
		l.open.Store(true)
		close(l.done)
	})
}

// Name returns the name that the tracker was made with.
func (l *latch) Name() string { return l.name }

// Done returns a channel that is closed when the tracker is synced.
func (l *latch) Done() <-chan struct{} { return l.done }

// HasSynced reports whether the tracker is synced.
func (l *latch) HasSynced() bool {
	if !l.open.Load() {
		return false
	}
	<-l.done // about to be closed, if it is not yet
	return true
}

// AsyncTracker tracks keys that workers finish in any order. Once synced it stays
// so. It is a cache.DoneChecker, and must be made by [NewAsyncTracker].
type AsyncTracker[T comparable] struct {
	latch

	mu           sync.Mutex // guards the rest
	sourceSynced bool
	unfinished   map[T]struct{} // nil when empty, and once synced
}

// NewAsyncTracker returns a tracker that is not synced.
func NewAsyncTracker[T comparable](name string) *AsyncTracker[T] {
	return &AsyncTracker[T]{latch: latch{name: name, done: make(chan struct{})}}
}

// Start records that key, of the initial list, needs work.
func (t *AsyncTracker[T]) Start(key T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.HasSynced() {
		return
	}
	if t.unfinished == nil {
		t.unfinished = map[T]struct{}{}
	}
	t.unfinished[key] = struct{}{}
}

// Finished records that key has been dealt with. A key that was never started
// is ignored, so a worker may report every key.
func (t *AsyncTracker[T]) Finished(key T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.unfinished, key)
	t.settle()
}

// UpstreamHasSynced records that Start has been called for the whole initial
// list. It may be called more than once.
func (t *AsyncTracker[T]) UpstreamHasSynced() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sourceSynced = true
	t.settle()
}

func (t *AsyncTracker[T]) settle() {
	if len(t.unfinished) > 0 {
		return
	}
	t.unfinished = nil
	if t.sourceSynced {
		t.release()
	}
}

// SingleFileTracker tracks work that is finished exactly once for each start,
// and so only needs counting. Once synced it stays so. It is a cache.DoneChecker,
// and must be made by [NewSingleFileTracker].
type SingleFileTracker struct {
	latch
	unfinished   atomic.Int64
	sourceSynced atomic.Bool
}

// NewSingleFileTracker returns a tracker that is not synced.
func NewSingleFileTracker(name string) *SingleFileTracker {
	return &SingleFileTracker{latch: latch{name: name, done: make(chan struct{})}}
}

// Start records that one more item of the initial list needs work.
func (t *SingleFileTracker) Start() { t.unfinished.Add(1) }

// Finished records that one item has been dealt with. It panics if it has been
// called more often than Start.
func (t *SingleFileTracker) Finished() {
	switch left := t.unfinished.Add(-1); {
	case left < 0:
		panic(finishedTooOften)
	// The count is read again after the flag: in between, more may have been started.
	case left == 0 && t.sourceSynced.Load() && t.unfinished.Load() == 0:
		t.release()
	}
}

// UpstreamHasSynced records that Start has been called for the whole initial
// list. It may be called more than once.
func (t *SingleFileTracker) UpstreamHasSynced() {
	t.sourceSynced.Store(true)
	if t.unfinished.Load() == 0 {
		t.release()
	}
}
