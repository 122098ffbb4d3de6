package fanout

import (
	"bytes"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

func goroutineID() string {
	header := make([]byte, 64)
	return strings.Fields(string(header[:runtime.Stack(header, false)]))[1]
}

func workersAlive() int {
	synctest.Wait()
	stacks := make([]byte, 1<<20)
	return bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("fanout.(*Hub).work("))
}

// Each callback takes a moment, so that every handler needs a worker of its own.
func TestLoneEventsReuseTheirWorkers(t *testing.T) {
	for handlers, apart := range map[int]time.Duration{1: time.Hour, 3: time.Millisecond} {
		inHub(t, func(t *testing.T, h *Hub) {
			var mu sync.Mutex
			used := map[string]bool{}
			for range handlers {
				h.Subscribe(Config{Handler: onAdd(func(any) {
					mu.Lock()
					used[goroutineID()] = true
					mu.Unlock()
					time.Sleep(time.Microsecond)
				})}, nil)
			}
			for i := range 20 {
				time.Sleep(apart)
				h.Append("", Event{Object: i})
			}
			time.Sleep(time.Second)
			if alive := workersAlive(); len(used) != handlers || alive != 1 {
				t.Errorf("%d handlers ran on %d goroutines, and %d are left", handlers, len(used), alive)
			}
		})
	}
}

func TestAddingHandlersLeavesNoWorkerBehind(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		before := workersAlive()
		_, _, releaseOne := blocked(h, Config{})
		_, _, releaseOther := blocked(h, Config{})
		releaseOne()
		if releaseOther(); workersAlive() != before {
			t.Errorf("%d workers, and before %d", workersAlive(), before)
		}
	})
}

// inEveryBatch gives a handler 200 callbacks of each kind, which it finds waiting
// and so takes in batches. Callback number at, counted from 1, calls act.
func inEveryBatch(t *testing.T, act func(s *Subscription), check func(t *testing.T, s *Subscription, at, calls int)) {
	many := make(objects, 200)
	for _, queue := range []func(h *Hub){
		func(h *Hub) { h.Resync(many.in) },
		func(h *Hub) { appendMany(h, Add, len(many)) },
		func(h *Hub) { appendMany(h, InitialAdd, len(many)) },
		func(h *Hub) { appendMany(h, Update, len(many)) },
		func(h *Hub) { appendMany(h, SameObject, len(many)) },
		func(h *Hub) { appendMany(h, Delete, len(many)) },
	} {
		for _, at := range []int{1, 2, 3, 40, 41, 129, 130, 200} {
			synctest.Test(t, func(t *testing.T) {
				var h Hub
				var s *Subscription
				calls := 0
				s = h.Subscribe(Config{Handler: onAny(func() {
					if calls++; calls == at {
						act(s)
					}
				})}, nil)
				queue(&h)
				h.Start(t.Context())
				defer h.Stop()
				time.Sleep(time.Minute)
				synctest.Wait()
				check(t, s, at, calls)
			})
		}
	}
}

func appendMany(h *Hub, kind Kind, n int) {
	for i := range n {
		h.Append("", Event{Kind: kind, Object: i})
	}
}

type onAny func()

func (f onAny) OnAdd(any, bool)   { f() }
func (f onAny) OnUpdate(_, _ any) { f() }
func (f onAny) OnDelete(any)      { f() }

func TestNoCallbackBeginsAfterCancel(t *testing.T) {
	inEveryBatch(t, (*Subscription).Cancel, func(t *testing.T, s *Subscription, at, calls int) {
		<-s.Finished()
		if backlog, busy := s.Progress(); calls != at || backlog != 0 || busy != 0 {
			t.Errorf("cancelled in callback %d: %d callbacks, a backlog of %d, busy for %v", at, calls, backlog, busy)
		}
	})
}

func TestBacklogIsExactInsideABatch(t *testing.T) {
	var backlog int
	inEveryBatch(t, func(s *Subscription) { backlog, _ = s.Progress() }, func(t *testing.T, _ *Subscription, at, calls int) {
		if calls != 200 || backlog != calls-at {
			t.Errorf("in callback %d of %d, the backlog was %d", at, calls, backlog)
		}
	})
}

func survivePanics(t *testing.T) {
	handlers := utilruntime.PanicHandlers
	utilruntime.ReallyCrash, utilruntime.PanicHandlers = false, nil
	t.Cleanup(func() { utilruntime.ReallyCrash, utilruntime.PanicHandlers = true, handlers })
}

func TestAPanicCostsNoOtherCallback(t *testing.T) {
	survivePanics(t)
	inEveryBatch(t, func(*Subscription) { panic("boom") }, func(t *testing.T, _ *Subscription, at, calls int) {
		if calls != 200 {
			t.Errorf("after a panic in callback %d there were %d in all", at, calls)
		}
	})
}

func TestAPanicPausesOnceAndLeavesTheHandlerUnsynced(t *testing.T) {
	survivePanics(t)
	inHub(t, func(t *testing.T, h *Hub) {
		h.MarkSynced()
		began := time.Now()
		var last time.Duration
		s := h.Subscribe(Config{Handler: onAdd(func(obj any) {
			if last = time.Since(began); obj == 3 {
				panic("boom")
			}
		})}, objects{1, 2, 3, 4, 5, 6, 7, 8, 9})
		time.Sleep(time.Minute)
		if synctest.Wait(); last != time.Second || s.HasSynced() {
			t.Errorf("the last callback came after %v, and synced=%t", last, s.HasSynced())
		}
	})
}

func TestASlowHandlerIsTimedByCallback(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		s := h.Subscribe(Config{Handler: onAdd(func(obj any) { time.Sleep(obj.(time.Duration)) })}, nil)
		sendEach := func(n int, duration time.Duration) {
			for range n {
				h.Append("", Event{Object: duration})
			}
			synctest.Wait()
		}
		sendEach(1000, 0)
		sendEach(1, time.Second)
		time.Sleep(time.Hour)
		sendEach(10, time.Second)
		for range 9 {
			time.Sleep(400 * time.Millisecond)
			if _, busy := s.Progress(); busy != 400*time.Millisecond {
				t.Errorf("400ms into a callback, it has run for %v", busy)
			}
			time.Sleep(600 * time.Millisecond)
		}
	})
}

// The worker last read the clock an hour before it takes the turn that is timed.
func TestATurnIsNotDatedByAnOldReading(t *testing.T) {
	for _, otherWasReady := range []bool{false, true} {
		inHub(t, func(t *testing.T, h *Hub) {
			synctest.Wait()
			proceed := make(chan struct{})
			h.Subscribe(Config{Handler: onAny(func() { <-proceed })}, nil)
			if otherWasReady {
				h.Subscribe(Config{Handler: onAny(func() {})}, nil)
			}
			next := h.Subscribe(Config{Handler: onAny(func() { time.Sleep(time.Minute) }), Scope: &Scope{}}, nil)
			h.Append("", Event{})
			time.Sleep(time.Hour)

			// As if the first worker were already on its way to the lock, so that no other starts.
			h.seeking.Add(1)
			h.AppendTo(Scope{}, "", Event{})
			h.seeking.Add(-1)
			close(proceed)
			time.Sleep(time.Second)
			if _, busy := next.Progress(); busy != time.Second {
				t.Errorf("a callback that began a second ago has run for %v", busy)
			}
		})
	}
}
