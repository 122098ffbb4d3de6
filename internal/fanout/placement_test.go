package fanout

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"
)

func (h *Hub) checkPlacement(t *testing.T) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	found := map[*Subscription]*queue{}
	for _, q := range []*queue{&h.idle, &h.ready} {
		var last *Subscription
		members := 0
		for s := q.head; s != nil; last, s = s, s.next {
			if s.prev != last || s.ended.Load() {
				t.Fatal("a queue has a broken link or an ended member")
			}
			found[s] = q
			members++
		}
		if q.tail != last || q.len != members {
			t.Fatalf("a queue of %d has the length %d, or a wrong tail", members, q.len)
		}
	}
	for _, s := range h.all {
		if found[s] != h.queueOf(s) {
			t.Fatal("a subscription is not in the queue that its state calls for")
		}
		if found[s] == &h.idle && s.cursor.segment != h.log.tail {
			t.Fatal("an idle cursor is not in the tail")
		}
	}
	if h.log.tail != nil && h.idle.len == h.cursors() && len(h.log.tail.events) > 0 {
		t.Fatal("the log holds events although every cursor is idle")
	}
}

// The hub starts late, so that the ready queue is also seen at rest.
func TestEachSubscriptionIsInItsQueue(t *testing.T) {
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) {
			var h Hub
			defer h.Stop()
			random := rand.New(rand.NewPCG(seed, 1))
			handlers, subscriptions := make([]recorder, 5), make([]*Subscription, 5)
			for i := range handlers {
				defer handlers[i].setHeld(false)
			}
			for step := range 300 {
				if step == 60 {
					h.Start(t.Context())
				}
				switch i, action := random.IntN(5), random.IntN(10); {
				case subscriptions[i] == nil:
					subscriptions[i] = h.Subscribe(Config{Handler: &handlers[i], Coalesce: action < 4}, objects{0, 1}[:action%3])
				case action == 0:
					subscriptions[i].Cancel()
					subscriptions[i] = nil
				case action < 4:
					handlers[i].setHeld(action == 1)
				case action == 4:
					h.Resync(objects{0, 1})
				case action == 5:
					synctest.Wait()
				default:
					for range 1 + random.IntN(1+random.IntN(30)) {
						key := random.IntN(2)
						h.Append(strconv.Itoa(key), Event{Kind: []Kind{Add, Update, Delete}[random.IntN(3)], Object: key})
					}
				}
				h.checkPlacement(t)
			}
		})
	}
}
