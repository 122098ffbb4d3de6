package fanout

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"
	"time"
)

// A Hub is a log and its subscriptions. The zero value is ready for use, and
// makes no callback until Start.
//
// Its owner must not let Subscribe, Append, AppendAll, Hold, Flush, Resync and
// MarkSynced overlap: their order is the history. All else is safe at any time, also from
// a callback, except that Stop waits for callbacks.
type Hub struct {
	// Start sets these under mu, before any worker exists.
	labels context.Context
	worker func() // h.work, made once

	// Only the calls that make the history use these.
	held         []Event
	hasCoalesced bool

	workers sync.WaitGroup
	// seeking counts the workers that will look at ready before any callback.
	// It only falls under mu.
	seeking atomic.Int32

	mu          sync.Mutex // guards the rest, and the subscriptions
	log         log
	all         roster
	coalescing  roster // those of all that have a coalescer
	idle, ready queue  // see queueOf
	initialAdds int    // appended, and not yet counted in each initialLeft
	synced      bool
	clock       clock
}

// Start lets callbacks begin. Handlers run under the pprof labels of ctx.
func (h *Hub) Start(ctx context.Context) {
	h.mu.Lock()
	defer h.unlockAndDispatch()
	h.clock.epoch, h.labels, h.worker = time.Now(), Labels(ctx), h.work
}

// Subscribe adds a handler, which gets the objects of existing as initial adds
// and then every event appended from now on. existing may be nil. It must not
// be called after Stop.
func (h *Hub) Subscribe(config Config, existing Snapshot) *Subscription {
	h.Flush()
	h.hasCoalesced = h.hasCoalesced || config.Coalesce
	s := &Subscription{hub: h, config: config, stride: 1, wantsSync: true}
	s.cursor.syncing = true
	if existing != nil {
		s.initialLeft = existing.Len()
	}
	if config.Coalesce {
		s.coalescer = new(coalescer)
		if existing != nil {
			for key, obj := range existing.All() {
				s.coalescer.push(key, replayed(InitialAdd, obj))
			}
		}
	} else if s.initialLeft > 0 {
		s.cursor.replay, s.cursor.replayKind = existing, InitialAdd
	}

	h.mu.Lock()
	defer h.unlockAndDispatch()
	h.all.add(s, placeInAll)
	if config.Coalesce {
		h.coalescing.add(s, placeInCoalescing)
	} else {
		h.log.attach(&s.cursor)
	}
	h.requeue(s, nil)
	s.initialLeft -= h.initialAdds // which it will be charged, but not get
	s.historySynced = h.synced
	s.checkSynced()
	return s
}

// Append adds a change of the object with this key to the history.
func (h *Hub) Append(key string, e Event) {
	h.Flush()
	h.mu.Lock()
	h.append(key, e)
	h.unlockAndDispatch()
}

// Hold is Append, except that handlers may not hear of e until Flush or the next
// of the other calls that make the history. Events that are flushed together
// cost each handler one turn.
func (h *Hub) Hold(key string, e Event) {
	if h.hasCoalesced {
		h.Append(key, e) // a coalescer would otherwise hand out a change that is not the latest
	} else {
		h.held = append(h.held, e)
	}
}

// Flush appends the held events.
func (h *Hub) Flush() {
	if len(h.held) == 0 {
		return
	}
	h.mu.Lock()
	for _, e := range h.held {
		h.append("", e)
	}
	h.unlockAndDispatch()
	clear(h.held)
	if len(h.held) < cap(h.held)/4 && cap(h.held) > firstSegmentLen {
		h.held = nil // the burst is over
	}
	h.held = h.held[:0]
}

// AppendAll is Append for each of events, which must not call into h.
func (h *Hub) AppendAll(events iter.Seq2[string, Event]) {
	h.Flush()
	h.mu.Lock()
	defer h.unlockAndDispatch()
	work := 0
	for key, e := range events {
		h.append(key, e)
		h.breathe(&work)
	}
}

// breathe follows each event of many, and now and then lets others have mu.
func (h *Hub) breathe(work *int) {
	if *work += 1 + len(h.coalescing); *work >= 4*maxSegmentLen {
		*work = 0
		h.unlockAndDispatch()
		h.mu.Lock()
	}
}

func (h *Hub) append(key string, e Event) {
	if e.Kind == InitialAdd {
		if h.initialAdds++; h.synced {
			h.chargeInitialAdds()
		}
	}
	if h.idle.len > 0 {
		h.noteArrival()
		h.ready.join(h.idle)
		h.idle = queue{}
	}
	if h.cursors() > 0 {
		h.log.append(e)
	}
	if len(h.coalescing) > 0 {
		h.coalesce(key, e)
	}
}

func (h *Hub) coalesce(key string, e Event) {
	for _, s := range h.coalescing {
		if e.Kind == SameObject && !s.wantsSync {
			continue
		}
		was := h.queueOf(s)
		if s.coalescer.add(key, e) {
			s.initialLeft--
			s.checkSynced()
		}
		h.requeue(s, was)
	}
}

// Resync gives each syncing subscription an update for every object, after the
// events appended so far. It passes over one that has not finished its last resync.
func (h *Hub) Resync(objects Snapshot) {
	h.Flush()
	if objects.Len() == 0 {
		return
	}
	h.mu.Lock()
	defer h.unlockAndDispatch()
	for _, s := range h.all {
		if s.wantsSync && s.coalescer == nil && !s.cursor.resyncing() {
			was := h.queueOf(s)
			s.cursor.resync, s.cursor.resyncAt = objects, h.log.end
			h.requeue(s, was)
		}
	}
	if len(h.coalescing) == 0 {
		return
	}
	work := 0
	for key, obj := range objects.All() {
		h.coalesce(key, replayed(SameObject, obj))
		h.breathe(&work)
	}
}

// MarkSynced says that the initial list is complete. Call it once.
func (h *Hub) MarkSynced() {
	h.Flush()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.synced = true
	h.chargeInitialAdds()
}

func (h *Hub) chargeInitialAdds() {
	for _, s := range h.all {
		s.initialLeft += h.initialAdds
		s.historySynced = true
		s.checkSynced()
	}
	h.initialAdds = 0
}

// Stop ends every subscription and waits for the callbacks under way.
func (h *Hub) Stop() {
	var hooks []func()
	h.mu.Lock()
	for len(h.all) > 0 {
		hooks = append(hooks, h.all[0].end()...)
	}
	h.mu.Unlock()
	runAll(hooks)
	h.workers.Wait()
}

// unlockAndDispatch releases mu and starts a worker if the ready queue has none to rely on.
func (h *Hub) unlockAndDispatch() {
	if h.ready.head == nil || h.worker == nil || h.seeking.Load() > 0 {
		h.mu.Unlock()
		return
	}
	h.seeking.Add(1)
	h.workers.Add(1)
	h.mu.Unlock()
	go h.worker()
}

func runAll(hooks []func()) {
	for _, hook := range hooks {
		hook()
	}
}
