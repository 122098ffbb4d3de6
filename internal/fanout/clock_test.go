package fanout

import (
	"testing"
	"testing/synctest"
	"time"
)

// In each case the clock was last read an hour before the turn that is timed.
func TestATurnIsNotDatedByAnOldReading(t *testing.T) {
	wantFreshTurn := func(t *testing.T, s *Subscription) {
		t.Helper()
		time.Sleep(time.Second)
		if _, busy := s.Progress(); busy != time.Second {
			t.Errorf("a callback that began a second ago has run for %v", busy)
		}
	}
	t.Run("after a long callback of the same handler", func(t *testing.T) {
		inHub(t, func(t *testing.T, h *Hub) {
			proceed := make(chan struct{})
			defer close(proceed)
			s := h.Subscribe(Config{Handler: onAdd(func(any) { <-proceed })}, objects{1, 2})
			time.Sleep(time.Hour)
			proceed <- struct{}{}
			wantFreshTurn(t, s)
		})
	})
	for name, coalesce := range map[string]bool{"a cursor": false, "a coalescer": true} {
		t.Run("when "+name+" is taken by the worker of a long callback", func(t *testing.T) {
			inHub(t, func(t *testing.T, h *Hub) {
				var next recorder
				next.setHeld(true)
				defer next.setHeld(false)
				s := h.Subscribe(Config{Handler: &next, Coalesce: coalesce}, nil)
				proceed := make(chan struct{})
				slow := h.Subscribe(Config{Handler: onAdd(func(any) { <-proceed })}, objects{1})
				time.Sleep(time.Hour)
				slow.Cancel()

				// As if slow's worker were already on its way to the lock, so that no other starts.
				h.seeking.Add(1)
				h.Append("", Event{Object: 2})
				h.seeking.Add(-1)
				close(proceed)
				synctest.Wait()
				wantFreshTurn(t, s)
			})
		})
	}
}

func TestAHandlerThatTurnsSlowIsTimedByCallback(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		s := h.Subscribe(Config{Handler: onAdd(func(obj any) { time.Sleep(obj.(time.Duration)) })}, nil)
		send := func(n int, each time.Duration) {
			for range n {
				h.Hold("", Event{Object: each})
			}
			h.Flush()
			synctest.Wait()
		}
		send(1000, 0)
		send(1, time.Second) // it catches up, and nothing else reads the clock
		time.Sleep(time.Minute)
		send(10, time.Second)
		time.Sleep(5500 * time.Millisecond)
		if _, busy := s.Progress(); busy != 500*time.Millisecond {
			t.Errorf("half a second into a callback, it has run for %v", busy)
		}
	})
}
