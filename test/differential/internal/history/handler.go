package history

import (
	"fmt"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"example.com/reinform/test/differential/internal/subject"
)

// handler records its callbacks, and blocks or panics when told to.
type handler struct {
	name   string
	replay *replay

	// These belong to the goroutine that runs the steps.
	registration subject.Registration
	resync       time.Duration // the least time between two of its resyncs; 0 if it has none
	blockedAt    time.Time
	shuffled     bool // see groupOf
	lagged       bool // was told to block or panic
	ended        bool // removed, or its informer stopped

	mu         sync.Mutex    // guards the rest
	gate       chan struct{} // while not nil, callbacks wait for it
	willPanic  bool
	recovering bool // its last callback panicked, so the next is delayed
	spare      int  // calls that may go unrecorded
	calls      []call
	moments    []moment
}

// moment counts the callbacks at one instant.
type moment struct {
	at    time.Duration
	calls int
}

func (h *handler) String() string { return h.name }

func (h *handler) OnAdd(obj any, initial bool) {
	c := h.callFor("add ", obj)
	if initial {
		c.text, c.revision = c.text+" (initial)", 0
	}
	h.record(c, obj)
}

func (h *handler) OnUpdate(oldObj, newObj any) {
	c := h.callFor("update "+describe(oldObj)+" -> ", newObj)
	if c.revision == h.callFor("", oldObj).revision {
		c.revision = 0
	}
	h.record(c, newObj)
}

func (h *handler) OnDelete(obj any) {
	if key, last, ok := h.replay.kit.Tombstone(obj); ok {
		h.record(call{key: key, text: "tombstone " + key + " " + describe(last), tombstone: true}, nil)
	} else {
		h.record(h.callFor("delete ", obj), nil)
	}
}

func (h *handler) callFor(prefix string, obj any) call {
	c := call{text: prefix + describe(obj)}
	if object, ok := obj.(*corev1.ConfigMap); ok && object != nil {
		c.key, c.revision = keyOf(object), revisionOf(object.ResourceVersion)
	}
	return c
}

// record notes a call, after any wait. Stored is the object that the store must have by now, if any.
func (h *handler) record(c call, stored any) {
	h.mu.Lock()
	gate := h.gate
	h.mu.Unlock()
	if gate != nil {
		<-gate
	}
	if stored != nil {
		h.replay.checkStored(h.name, c.key, stored)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if h.spare > 0 {
		h.spare--
		return
	}
	h.calls = append(h.calls, c)
	if now, n := h.replay.now(), len(h.moments); n > 0 && h.moments[n-1].at == now {
		h.moments[n-1].calls++
	} else {
		h.moments = append(h.moments, moment{now, 1})
	}
	h.recovering, h.willPanic = h.willPanic, false
	if h.recovering {
		panic(h.name + " panics")
	}
}

func (h *handler) edit(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

func (h *handler) state() (blocked, recovering bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.gate != nil, h.recovering
}

func (h *handler) release() {
	h.edit(func() {
		if h.gate != nil {
			close(h.gate)
			h.gate = nil
		}
	})
}

// end notes that the handler is about to lose its backlog. One that is waiting out a panic holds a
// notification that upstream still delivers and ours drops: TestDiffersRemovalEndsPauseAfterPanic.
func (h *handler) end() {
	h.edit(func() {
		if h.recovering && !h.ended && !h.replay.kit.Ours() {
			h.spare = 1
		}
	})
	h.ended = true
}

// report writes the callbacks so far. It keeps them while the handler may be part-way through an
// unordered group, and if it ended there, does not say which of the group it got.
func (h *handler) report(out *Transcript, listed int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.moments {
		out.add(h.name + " is called " + strconv.Itoa(m.calls) + "× at " + m.at.String())
	}
	h.moments = h.moments[:0]
	if h.gate != nil || h.recovering && !h.ended {
		return
	}
	group := func(c call) group { return groupOf(c, h.shuffled, listed) }
	sortGroups(h.calls, group)
	for _, c := range h.calls {
		if h.ended && group(c) != fixed {
			c.text = "one of an unordered group"
		}
		out.add(h.name + " " + c.text)
	}
	h.calls, h.shuffled = h.calls[:0], false
}

// checkStored requires that a callback comes after its change has reached the store.
func (r *replay) checkStored(handler, key string, obj any) {
	object, isObject := obj.(*corev1.ConfigMap)
	if !isObject || r.mayGoBack.Load() {
		return
	}
	cached, found, _ := r.informer.Indexer().GetByKey(key)
	if found && revisionOf(cached.(*corev1.ConfigMap).ResourceVersion) < revisionOf(object.ResourceVersion) {
		r.note(violation + fmt.Sprintf("%s got %s while the store had %s", handler, describe(object), describe(cached)))
	}
}
