package load

import (
	"fmt"
	"sync/atomic"
	"time"
)

// Patience is how long a benchmark waits for something before it fails.
const Patience = 2 * time.Minute

// Audience is a group of handlers that all expect the same number of callbacks.
type Audience struct {
	Handlers []Counter

	want     atomic.Int64 // callbacks per handler since the start
	behind   atomic.Int64 // handlers that have not reached want
	complete chan time.Time
}

// Counter is an event handler that counts its callbacks.
type Counter struct {
	// Work, if set, is called with the object of each callback.
	Work func(obj any)

	audience *Audience
	seen     int64    // not atomic: one handler's callbacks never overlap
	_        [40]byte // a cache line each, or neighbours would slow each other
}

// NewAudience returns an audience of n handlers.
func NewAudience(n int) *Audience {
	a := &Audience{Handlers: make([]Counter, n), complete: make(chan time.Time, 1)}
	for i := range a.Handlers {
		a.Handlers[i].audience = a
	}
	return a
}

// Expect announces n more callbacks for each handler. Call it before causing
// them, and Wait before calling it again.
func (a *Audience) Expect(n int) {
	a.behind.Store(int64(len(a.Handlers)))
	a.want.Add(int64(n))
}

// Wait returns the time at which the last handler got its last expected callback.
func (a *Audience) Wait() (time.Time, error) {
	select {
	case at := <-a.complete:
		return at, nil
	case <-time.After(Patience):
		return time.Time{}, fmt.Errorf("%d of %d handlers did not get their %d callbacks within %v",
			a.behind.Load(), len(a.Handlers), a.want.Load(), Patience)
	}
}

// Verify returns an error unless each handler got exactly the callbacks that
// were announced. Call it after the informer has stopped.
func (a *Audience) Verify() error {
	for i := range a.Handlers {
		if seen, want := a.Handlers[i].seen, a.want.Load(); seen != want {
			return fmt.Errorf("handler %d got %d callbacks, want %d", i, seen, want)
		}
	}
	return nil
}

// OnAdd counts a callback.
func (c *Counter) OnAdd(obj any, _ bool) { c.count(obj) }

// OnUpdate counts a callback.
func (c *Counter) OnUpdate(_, obj any) { c.count(obj) }

// OnDelete counts a callback.
func (c *Counter) OnDelete(obj any) { c.count(obj) }

func (c *Counter) count(obj any) {
	if c.Work != nil {
		c.Work(obj)
	}
	c.seen++
	if a := c.audience; c.seen == a.want.Load() && a.behind.Add(-1) == 0 {
		a.complete <- time.Now()
	}
}
