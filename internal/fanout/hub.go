package fanout

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Hub has one informer's subscriptions and the workers that serve them. The
// zero value is ready for use, and has no goroutine until Start.
//
// Its owner must not let Subscribe, Append, AppendTo, Resync, SetSyncing and
// MarkSynced overlap: their order is the order of events. All else is safe at any
// time, also from a callback, except that Stop waits for callbacks.
type Hub struct {
	// Start sets these under mu, before any worker exists.
	labels  context.Context
	started time.Time
	wake    chan struct{} // unbuffered; workers with nothing to do receive from it
	stopped chan struct{}

	workers sync.WaitGroup
	// seeking counts the workers that will look at ready before any callback.
	// It only falls under mu.
	seeking atomic.Int32

	mu            sync.Mutex // guards the rest, with all topics, backlogs and subscriptions
	subscriptions list[*Subscription]
	unscoped      topic
	scopes        scopes
	ready         list[*Subscription]
	turns         int // under way, of subscriptions that have not ended
	visits        int // of workers to the ready queue
	synced        bool
	// unchanged has the cell of each key whose last event in a topic was a
	// SameObject. It is dropped whenever every subscription has caught up.
	unchanged map[*topic]map[string]*any
}

// Start lets callbacks begin. Handlers run under the pprof labels of ctx.
func (h *Hub) Start(ctx context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.labels, h.started, h.wake, h.stopped = Labels(ctx), time.Now(), make(chan struct{}), make(chan struct{})
	h.seeking.Add(1)
	h.workers.Add(1)
	go h.work(true)
}

// Subscribe adds a handler, which gets the objects of existing as initial adds
// and then every event appended from now on. existing may be nil. It must not
// be called after Stop.
func (h *Hub) Subscribe(config Config, existing Snapshot) *Subscription {
	s := &Subscription{hub: h, topic: &h.unscoped, config: config, syncing: true, slow: true}
	s.member.value, s.place.value = s, s
	if config.Coalesce {
		s.backlog = &coalescer{subscription: s}
	} else {
		s.backlog = new(cursor)
	}
	if existing != nil && existing.Len() > 0 {
		s.backlog.replay(InitialAdd, existing) // before the lock, as a coalescer visits every object
	}

	h.mu.Lock()
	defer h.unlockAndDispatch()
	h.subscriptions.push(&s.member)
	if config.Scope != nil {
		s.topic = h.scopes.join(*config.Scope)
	}
	s.backlog.follow(s.topic, true)
	s.passInitialAdds(s.topic.initialAdds - s.backlog.len())
	s.requeue()
	return s
}

// Append gives a change of the object with this key to the subscriptions without a scope.
func (h *Hub) Append(key string, e Event) {
	h.mu.Lock()
	h.append(&h.unscoped, key, e)
	h.unlockAndDispatch()
}

// Resync gives each syncing subscription an update for every object that objectsIn
// returns for its scope, which may be nil. They come after the events appended so
// far. It passes over one that has not finished its last resync.
func (h *Hub) Resync(objectsIn func(*Scope) Snapshot) {
	h.mu.Lock()
	syncing := slices.DeleteFunc(slices.Collect(h.subscriptions.all), func(s *Subscription) bool { return !s.syncing })
	h.mu.Unlock()
	snapshots := map[*topic]Snapshot{}
	for _, s := range syncing {
		if snapshots[s.topic] == nil {
			snapshots[s.topic] = objectsIn(s.topic.scope)
		}
		s.resync(snapshots[s.topic])
	}
}

// MarkSynced says that the initial list is complete.
func (h *Hub) MarkSynced() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.synced = true
	for s := range h.subscriptions.all {
		s.passInitialAdds(0)
	}
}

// Stop ends every subscription and waits for the callbacks under way. Call it once, after Start.
func (h *Hub) Stop() {
	var hooks []func()
	h.mu.Lock()
	for !h.subscriptions.empty() {
		hooks = append(hooks, h.subscriptions.front().end()...)
	}
	h.unchanged = nil
	h.mu.Unlock()
	close(h.stopped)
	runAll(hooks)
	h.workers.Wait()
}

// unlockAndDispatch releases mu, and wakes or starts a worker if a subscription
// is ready and none is on its way.
func (h *Hub) unlockAndDispatch() {
	nothingReady := h.ready.empty()
	if nothingReady && h.turns == 0 {
		h.unchanged = nil
	}
	if nothingReady || h.wake == nil || h.seeking.Load() > 0 {
		h.mu.Unlock()
		return
	}
	h.seeking.Add(1)
	h.workers.Add(1) // under mu, and so before Stop waits
	h.mu.Unlock()
	select {
	case h.wake <- struct{}{}:
		h.workers.Done()
	default:
		go h.work(false)
	}
}

func runAll(hooks []func()) {
	for _, hook := range hooks {
		hook()
	}
}
