package fanout

import (
	"slices"
	"testing"
	"testing/synctest"
	"weak"
)

func TestAScopeLastsAsLongAsItsSubscriptions(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		var first, second, other recorder
		subscriptions := []*Subscription{
			h.Subscribe(Config{Handler: &first, Scope: &Scope{2, "a"}}, nil),
			h.Subscribe(Config{Handler: &other, Scope: &Scope{0, "a"}}, nil),
			h.Subscribe(Config{Handler: &second, Scope: &Scope{2, "a"}}, nil),
		}
		h.Append("k", Event{Object: "unscoped"})
		for i, want := range [][]int{{0, 2}, {0, 2}, {2}} {
			if got := h.ScopedIndexes(); !slices.Equal(got, want) {
				t.Errorf("after %d cancellations the indexes are %v, want %v", i, got, want)
			}
			h.AppendTo(Scope{2, "a"}, "k", Event{Object: i})
			synctest.Wait()
			subscriptions[i].Cancel()
		}
		if len(first.calls()) != 1 || len(second.calls()) != 3 || len(other.calls()) != 0 {
			t.Errorf("got %q and %q, and in the other scope %q", first.calls(), second.calls(), other.calls())
		}
		if len(h.ScopedIndexes()) > 0 || len(h.scopes.topics.Entries) > 0 {
			t.Errorf("left are the indexes %v and the topics %v", h.ScopedIndexes(), h.scopes.topics.Entries)
		}
	})
}

func TestABlockedScopeHoldsOnlyItsOwnEvents(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		_, _, release := blocked(h, Config{Scope: &Scope{Value: "blocked"}})
		defer release()
		h.Subscribe(Config{Handler: onAny(func() {}), Scope: &Scope{Value: "other"}}, nil)
		sendTo := func(value string) weak.Pointer[payload] {
			obj := new(payload)
			h.AppendTo(Scope{Value: value}, value, Event{Object: obj})
			synctest.Wait()
			return weak.Make(obj)
		}
		if collected(sendTo("blocked")) || !collected(sendTo("other")) || !collected(send(h, Add)) {
			t.Error("it holds the wrong events")
		}
	})
}

// The blocked handler keeps the hub from ever having caught up.
func TestAnEndedScopeHoldsNothingOfARelist(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		_, _, release := blocked(h, Config{Scope: &Scope{Value: "blocked"}})
		defer release()
		s, obj := h.Subscribe(Config{Handler: onAny(func() {}), Scope: &Scope{}}, nil), new(payload)
		h.AppendTo(Scope{}, "k", Event{SameObject, obj, obj})
		synctest.Wait()
		if s.Cancel(); !collected(weak.Make(obj)) {
			t.Error("the object is still held")
		}
	})
}
