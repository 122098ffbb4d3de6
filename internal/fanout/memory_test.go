package fanout

import (
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"weak"
)

// payload is too large to share an allocation.
type payload [64]byte

// send appends an event for a new object with the key "k", and lets the handlers run.
func send(h *Hub, kind Kind) weak.Pointer[payload] {
	obj := new(payload)
	h.Append("k", Event{Kind: kind, Old: obj, Object: obj})
	synctest.Wait()
	return weak.Make(obj)
}

func collected(p weak.Pointer[payload]) bool {
	runtime.GC()
	return p.Value() == nil
}

// blocked subscribes a handler that stays in its first callback until release.
func blocked(h *Hub, config Config) (s *Subscription, r *recorder, release func()) {
	r = new(recorder)
	r.setHeld(true)
	config.Handler = r
	s = h.Subscribe(config, objects{"first"})
	synctest.Wait()
	return s, r, func() {
		r.setHeld(false)
		synctest.Wait()
	}
}

func TestDeliveredAndDroppedObjectsAreReleased(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		h.Subscribe(Config{Handler: onAdd(func(any) {})}, nil)
		for kind := range SameObject + 1 {
			if !collected(send(h, kind)) {
				t.Errorf("a delivered object of kind %d is still held", kind)
			}
		}
		s, _, release := blocked(h, Config{})
		defer release()
		waiting, unchanged := send(h, Add), send(h, SameObject)
		if collected(waiting) || collected(unchanged) {
			t.Fatal("an undelivered object was dropped")
		}
		s.Cancel()
		if !collected(waiting) || !collected(unchanged) || !collected(send(h, Add)) {
			t.Error("a cancelled handler that is still blocked holds the log")
		}
	})
}

func TestABlockedHandlerHoldsNothingThatItWillNotGet(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		h.Subscribe(Config{Handler: onAdd(func(any) {})}, nil)
		s, r, release := blocked(h, Config{})
		defer release()
		for range 3 {
			wanted := send(h, SameVersion)
			h.Resync(objects{"again"}.in)
			s.SetSyncing(false)
			if !collected(send(h, SameVersion)) || collected(wanted) {
				t.Error("it holds the wrong same-version updates")
			}
			s.SetSyncing(true)
		}
		backlog, _ := s.Progress()
		if release(); backlog != 4 || len(r.calls()) != 5 {
			t.Errorf("a backlog of %d, and then %d callbacks in all", backlog, len(r.calls()))
		}
	})
}

func TestABlockedHandlerHoldsOnlyTheLastCopyOfAnUnchangedObject(t *testing.T) {
	for coalesce, callbacks := range map[bool]int{false: 4, true: 2} {
		inHub(t, func(t *testing.T, h *Hub) {
			_, r, release := blocked(h, Config{Coalesce: coalesce})
			first, second, last := send(h, SameObject), send(h, SameObject), send(h, SameObject)
			if !collected(first) || !collected(second) || collected(last) {
				t.Errorf("coalesce=%t: it holds the wrong copies", coalesce)
			}
			if release(); len(r.calls()) != callbacks {
				t.Errorf("coalesce=%t: %d callbacks, want %d", coalesce, len(r.calls()), callbacks)
			}
		})
	}
}

func TestALaterCopyStandsInOnlyForItsOwnVersion(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		_, r, release := blocked(h, Config{})
		h.Append("a", Event{SameObject, "a1", "a1"})
		h.Append("b", Event{SameObject, "b1", "b1"})
		h.Append("a", Event{Update, "a1", "a2"})
		h.Append("a", Event{SameObject, "a2", "a2"})
		release()
		want := []string{"add first true\n", "update a1 a1\n", "update b1 b1\n", "update a1 a2\n", "update a2 a2\n"}
		if !slices.Equal(r.calls(), want) {
			t.Errorf("got %q, want %q", r.calls(), want)
		}
	})
}
