package fanout

import (
	"context"
	"runtime/pprof"
	"sync/atomic"
	"time"

	"k8s.io/klog/v2"
)

// Config describes a subscription.
type Config struct {
	Handler Handler
	Name    string      // of the handler, for traces
	Logger  klog.Logger // for the handler's panics
	// Coalesce keeps only the latest waiting change of each key.
	Coalesce bool
	// Muted, once closed, means that Handler throws callbacks away. They no
	// longer bring the subscription closer to being synced. It may be nil.
	Muted <-chan struct{}
	// OnEnd, if set, is called once when the subscription ends.
	OnEnd func()
}

// A Subscription is one handler's share of a hub's history.
type Subscription struct {
	hub *Hub

	ended   atomic.Bool  // set under hub.mu
	synced  atomic.Bool  // set under hub.mu
	started atomic.Int32 // callbacks of the present turn that are known to have begun

	// hub.mu guards the rest.
	queueLinks
	inTurn                        bool
	wantsSync                     bool // for events appended now
	historySynced                 bool
	stride                        int           // the most callbacks in the next turn
	turnBegan                     time.Duration // on hub.clock
	initialLeft                   int           // may be negative until historySynced
	cursor                        cursor
	coalescer                     *coalescer
	config                        Config
	hooks                         []func()
	placeInAll, placeInCoalescing int32

	// These are made on demand.
	syncedSignal, finishedSignal chan struct{}
	pauseEnded                   chan struct{} // not nil from a panic until the next callback
}

var closed = func() chan struct{} {
	ch := make(chan struct{})
	close(ch)
	return ch
}()

// signal returns a channel that is closed if happened, and otherwise the one in slot.
func signal(slot *chan struct{}, happened bool) <-chan struct{} {
	switch {
	case *slot != nil:
	case happened:
		return closed
	default:
		*slot = make(chan struct{})
	}
	return *slot
}

func closeIfMade(ch chan struct{}) {
	if ch != nil {
		close(ch)
	}
}

// HasSynced reports whether the hub is synced and the handler has returned from every initial add.
func (s *Subscription) HasSynced() bool { return s.synced.Load() }

// Synced returns a channel that is closed once HasSynced is true.
func (s *Subscription) Synced() <-chan struct{} {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	return signal(&s.syncedSignal, s.synced.Load())
}

func (s *Subscription) checkSynced() {
	if !s.historySynced || s.initialLeft != 0 || s.synced.Load() {
		return
	}
	select {
	case <-s.config.Muted:
	default:
		s.synced.Store(true)
		closeIfMade(s.syncedSignal)
	}
}

// Finished returns a channel that is closed once s has ended and no callback is under way.
func (s *Subscription) Finished() <-chan struct{} {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	return signal(&s.finishedSignal, s.ended.Load() && !s.inTurn)
}

// SetSyncing says whether s wants resyncs, and the updates that count as such,
// from this point of the history on. At first it does.
func (s *Subscription) SetSyncing(syncing bool) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if syncing != s.wantsSync {
		s.wantsSync = syncing
		s.cursor.flip(&s.hub.log)
	}
}

// Bind sets Config.Muted unless it is set, and adds a hook like Config.OnEnd.
// If s has ended it calls the hook at once.
func (s *Subscription) Bind(muted <-chan struct{}, onEnd func()) {
	s.hub.mu.Lock()
	ended := s.ended.Load()
	if !ended {
		s.hooks = append(s.hooks, onEnd)
		if s.config.Muted == nil {
			s.config.Muted = muted
		}
	}
	s.hub.mu.Unlock()
	if ended {
		onEnd()
	}
}

// Progress returns how many callbacks wait, which in the middle of a long batch
// may be a few too many, and for how long the present batch of callbacks has run.
func (s *Subscription) Progress() (backlog int, busy time.Duration) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if s.inTurn {
		busy = time.Since(s.hub.clock.epoch) - s.turnBegan
	}
	return s.backlog(), busy
}

func (s *Subscription) backlog() int {
	switch {
	case s.coalescer != nil:
		return s.coalescer.queue.Len()
	case s.inTurn && !s.ended.Load():
		return s.cursor.backlog(&s.hub.log) - max(1, int(s.started.Load()))
	default:
		return s.cursor.backlog(&s.hub.log)
	}
}

// Cancel ends s and drops its backlog. It does not wait for a callback under way.
func (s *Subscription) Cancel() {
	s.hub.mu.Lock()
	hooks := s.end()
	s.hub.mu.Unlock()
	runAll(hooks)
}

// end needs hub.mu, and returns the hooks to run after its release.
func (s *Subscription) end() (hooks []func()) {
	if s.ended.Swap(true) {
		return nil
	}
	h := s.hub
	if q := h.queueOf(s); q != nil {
		q.remove(s)
	}
	h.all.remove(s, placeInAll)
	if s.coalescer != nil {
		h.coalescing.remove(s, placeInCoalescing)
	} else {
		h.log.tailOnLoan = h.log.tailOnLoan || s.inTurn
		h.trimIfIdle()
	}
	closeIfMade(s.pauseEnded)
	if !s.inTurn {
		closeIfMade(s.finishedSignal)
	}
	if hooks = s.hooks; s.config.OnEnd != nil {
		hooks = append(hooks, s.config.OnEnd)
	}
	s.cursor, s.coalescer, s.hooks, s.config = cursor{}, nil, nil, Config{Muted: s.config.Muted}
	return hooks
}

// Labels returns a context that holds the pprof labels of ctx and nothing else.
func Labels(ctx context.Context) context.Context {
	var pairs []string
	pprof.ForLabels(ctx, func(key, value string) bool {
		pairs = append(pairs, key, value)
		return true
	})
	if pairs == nil {
		return context.Background()
	}
	return pprof.WithLabels(context.Background(), pprof.Labels(pairs...))
}
