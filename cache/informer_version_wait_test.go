package cache

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAnEventWakesOnlyThoseWhoWaitForIt(t *testing.T) {
	var v versionWaiters
	waiters := map[int]*versionWaiter{}
	for _, n := range rand.New(rand.NewPCG(1, 0)).Perm(200) {
		waiters[n+1], _ = v.await(strconv.Itoa(n + 1))
	}
	for n := 10; n <= 200; n += 10 {
		if _, waiting := v.cancel(waiters[n]); !waiting {
			t.Fatalf("the waiter for %d had been woken", n)
		}
		delete(waiters, n)
	}
	for now := 0; now < 210; now += 7 {
		v.set(strconv.Itoa(now))
		for n, waiter := range waiters {
			if woken := isClosed(waiter.woken); woken != (n <= now) {
				t.Fatalf("at %d, the waiter for %d has woken=%v", now, n, woken)
			}
		}
	}
	if len(v.waiting) != 0 {
		t.Errorf("%d waiters are left", len(v.waiting))
	}
}

func TestAVersionThatCannotBeComparedWakesEveryone(t *testing.T) {
	var v versionWaiters
	waiter, _ := v.await("5")
	v.set("odd")
	if _, err := v.await("5"); !isClosed(waiter.woken) || err == nil {
		t.Errorf("woken=%v, error %v", isClosed(waiter.woken), err)
	}
}
