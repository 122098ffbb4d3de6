package table

import (
	"sync"
	"sync/atomic"
)

// A readersLock is a sync.RWMutex that is seldom handed to a sleeping reader. It
// takes one writer at a time.
//
// A plain RWMutex gives the lock to every reader that waited for a write, and the
// next write then waits until each of them has been scheduled. On busy processors
// that costs every event a round of all the workers. Here a reader first waits
// aside for the write that it met, at a gate that later writes do not need.
type readersLock struct {
	rw      sync.RWMutex
	gate    *sync.RWMutex                // of the last write; only the writer uses it
	writing atomic.Pointer[sync.RWMutex] // gate, while the writer holds it
}

// spins outlasts a lookup or an ordinary write on another processor. Sleeping takes many times as long.
const spins = 2000

func (l *readersLock) Lock() {
	if l.gate == nil || !l.gate.TryLock() {
		l.gate = new(sync.RWMutex) // the last one still has readers that have yet to wake
		l.gate.Lock()
	}
	l.writing.Store(l.gate)
	for range spins {
		if l.rw.TryLock() {
			return
		}
	}
	l.rw.Lock()
}

func (l *readersLock) Unlock() {
	l.rw.Unlock()
	l.writing.Store(nil)
	l.gate.Unlock()
}

func (l *readersLock) RLock() {
	if l.writing.Load() != nil {
		l.waitAside()
	}
	l.rw.RLock()
}

func (l *readersLock) waitAside() {
	if gate := l.spin(); gate != nil {
		gate.RLock()
		gate.RUnlock() //nolint:staticcheck // It only waits.
		l.spin()
	}
}

// spin returns the gate of a write that takes long, or nil once there is no write.
func (l *readersLock) spin() *sync.RWMutex {
	gate := l.writing.Load()
	for i := 0; gate != nil && i < spins; i++ {
		gate = l.writing.Load()
	}
	return gate
}

func (l *readersLock) RUnlock() { l.rw.RUnlock() }
