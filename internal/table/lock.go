package table

import (
	"sync"
	"sync/atomic"
)

// A readersLock is a sync.RWMutex that is never handed to a sleeping reader.
//
// A plain RWMutex gives the lock to every reader that waited for a write, and
// the next write then waits until each of them has been scheduled. On busy
// processors that costs every event a round of all the workers. Here readers
// wait at a gate, which is an ordinary Mutex: the writer can take it again while
// they wake, and they get it for certain within about a millisecond.
type readersLock struct {
	rw      sync.RWMutex
	gate    sync.Mutex  // held by the writer, or by a reader on its way into rw
	writing atomic.Bool // set while the writer holds gate
}

// writerSpins outlasts a lookup on another processor. Sleeping costs the writer its own.
const writerSpins = 1000

func (l *readersLock) Lock() {
	l.gate.Lock()
	l.writing.Store(true)
	for range writerSpins {
		if l.rw.TryLock() {
			return
		}
	}
	l.rw.Lock()
}

func (l *readersLock) Unlock() {
	l.rw.Unlock()
	l.writing.Store(false)
	l.gate.Unlock()
}

func (l *readersLock) RLock() {
	if l.writing.Load() {
		l.gate.Lock()
		defer l.gate.Unlock()
	}
	l.rw.RLock()
}

func (l *readersLock) RUnlock() { l.rw.RUnlock() }
