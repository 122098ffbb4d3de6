package fanout

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

func TestCoalescerMerges(t *testing.T) {
	add, update, remove := Event{Add, nil, 1}, Event{Update, 1, 2}, Event{Delete, nil, 3}
	same := func(version int) Event { return Event{SameObject, version, version} }
	for _, test := range []struct {
		events []Event
		want   string
	}{
		{[]Event{add, update}, "add 2 false"},
		{[]Event{add, update, remove}, ""},
		{[]Event{update, {Update, 2, 3}}, "update 1 3"},
		{[]Event{update, remove}, "update 1 2, delete 3"},
		{[]Event{update, same(2), remove, remove}, "update 1 2, delete 3"},
		{[]Event{update, remove, add, remove, add, update}, "update 1 2, delete 3, add 2 false"},
		{[]Event{same(1), remove}, "delete 3"},
		{[]Event{same(1), update, remove}, "update 1 2, delete 3"},
		{[]Event{{SameVersion, 1, 2}, remove}, "update 1 2, delete 3"},
		{[]Event{remove, same(1)}, "delete 3"},
	} {
		inHub(t, func(t *testing.T, h *Hub) {
			s, r, release := blocked(h, Config{Coalesce: true})
			for _, e := range test.events {
				h.Append("k", e)
			}
			backlog, _ := s.Progress()
			release()
			calls := r.calls()[1:]
			if got := strings.ReplaceAll(strings.Join(calls, ", "), "\n", ""); got != test.want || backlog != len(calls) {
				t.Errorf("%v gave %q with a backlog of %d, want %q", test.events, got, backlog, test.want)
			}
		})
	}
}

func TestACoalescerThatIsNotSyncingGetsOnlyNewObjects(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		var r recorder
		h.Subscribe(Config{Handler: &r, Coalesce: true}, nil).SetSyncing(false)
		h.Resync(objects{"a"}.in)
		h.Append("b", Event{SameObject, "b", "b"})
		h.Append("c", Event{SameVersion, "c", "c again"})
		if synctest.Wait(); !slices.Equal(r.calls(), []string{"update c c again\n"}) {
			t.Errorf("got %q", r.calls())
		}
	})
}
