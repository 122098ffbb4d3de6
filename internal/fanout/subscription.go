package fanout

import (
	"sync/atomic"
	"time"

	"k8s.io/klog/v2"
)

// Config describes a subscription.
type Config struct {
	Handler Handler
	Name    string      // of the handler, for traces
	Logger  klog.Logger // for the handler's panics
	// Untraced leaves out the log of slow callbacks behind a long backlog.
	Untraced bool
	// Scope, if set, makes the subscription get what comes by AppendTo, and not by Append.
	Scope *Scope
	// Coalesce keeps only the latest waiting change of each key.
	Coalesce bool
	// Muted, once closed, means that Handler throws callbacks away. They no
	// longer bring the subscription closer to being synced. It may be nil.
	Muted <-chan struct{}
	// OnEnd, if set, is called once when the subscription ends.
	OnEnd func()
}

// A Subscription is one handler's place in a hub. It lives from Subscribe until
// Cancel, Stop or a runtime.Goexit in the handler, and then lets go of the handler.
type Subscription struct {
	hub   *Hub
	topic *topic
	// notBegun counts the callbacks of the present turn that have yet to begin.
	// The worker claims each by a decrement, so zeroing it stops the turn.
	notBegun atomic.Int32
	panicked bool // in the last callback; it belongs to the worker that has the turn

	// hub.mu guards the rest.
	config        Config
	hooks         []func()
	backlog       backlog
	member        link[*Subscription] // in hub.subscriptions
	place         link[*Subscription] // in hub.ready or an idle list of topic, except in a turn
	syncing       bool
	initialPassed int // of topic.initialAdds: done with, or before its time; less its own replay

	inTurn    bool
	inResync  bool          // the present turn is part of a resync
	slow      bool          // the last turn was not brief, or there has been none
	turnBegan time.Duration // since hub.started

	synced, ended, finished signal
}

// A signal is something that happens once. It makes a channel only if asked for one.
type signal struct {
	fired   atomic.Bool
	channel chan struct{} // hub.mu guards it
}

// fire needs hub.mu.
func (g *signal) fire() {
	if !g.fired.Swap(true) && g.channel != nil {
		close(g.channel)
	}
}

// channelOf returns a channel that is closed once g has fired.
func (s *Subscription) channelOf(g *signal) <-chan struct{} {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if g.channel == nil {
		if g.channel = make(chan struct{}); g.fired.Load() {
			close(g.channel)
		}
	}
	return g.channel
}

// HasSynced reports whether the hub is synced and the handler has returned from every initial add.
func (s *Subscription) HasSynced() bool { return s.synced.fired.Load() }

// Synced returns a channel that is closed once HasSynced is true.
func (s *Subscription) Synced() <-chan struct{} { return s.channelOf(&s.synced) }

// Finished returns a channel that is closed once s has ended and no callback is under way.
func (s *Subscription) Finished() <-chan struct{} { return s.channelOf(&s.finished) }

// passInitialAdds counts n more as done with, which may make s synced. It needs hub.mu.
func (s *Subscription) passInitialAdds(n int) {
	if s.initialPassed += n; s.hub.synced && s.initialPassed == s.topic.initialAdds {
		select {
		case <-s.config.Muted:
		default:
			s.synced.fire()
		}
	}
}

// requeue makes s ready or idle, as its backlog requires, unless it is in a turn. It needs hub.mu.
func (s *Subscription) requeue() {
	switch s.place.unlink(); {
	case s.inTurn:
	case s.backlog.len() > 0:
		s.hub.ready.push(&s.place)
	case s.syncing:
		s.topic.idleSyncing.push(&s.place)
	default:
		s.topic.idleOthers.push(&s.place)
	}
}

// SetSyncing says whether s wants resyncs, and the updates that count as such,
// from now on. At first it does.
func (s *Subscription) SetSyncing(syncing bool) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if s.backlog != nil && syncing != s.syncing {
		s.syncing = syncing
		s.backlog.follow(s.topic, syncing)
		s.requeue()
	}
}

func (s *Subscription) resync(objects Snapshot) {
	s.hub.mu.Lock()
	defer s.hub.unlockAndDispatch()
	if s.backlog != nil && !s.inResync && objects.Len() > 0 {
		s.backlog.replay(resync, objects)
		s.requeue()
	}
}

// Bind sets Config.Muted unless it is set, and adds a hook like Config.OnEnd.
// If s has ended it calls the hook at once.
func (s *Subscription) Bind(muted <-chan struct{}, onEnd func()) {
	s.hub.mu.Lock()
	if s.backlog == nil {
		defer onEnd()
	} else if s.hooks = append(s.hooks, onEnd); s.config.Muted == nil {
		s.config.Muted = muted
	}
	s.hub.mu.Unlock()
}

// Progress returns how many callbacks have not begun, and for how long the
// present turn has run. A turn has several callbacks only if the last was brief.
func (s *Subscription) Progress() (backlog int, busy time.Duration) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if s.inTurn {
		busy = time.Since(s.hub.started) - s.turnBegan
	}
	if s.backlog != nil {
		backlog = s.backlog.len() + int(s.notBegun.Load())
	}
	return backlog, busy
}

// Cancel ends s and drops its backlog. It does not wait for a callback under way.
func (s *Subscription) Cancel() {
	s.hub.mu.Lock()
	hooks := s.end()
	s.hub.unlockAndDispatch()
	runAll(hooks)
}

// end needs hub.mu, and returns the hooks to run after its release. It leaves backlog nil.
func (s *Subscription) end() (hooks []func()) {
	if s.backlog == nil {
		return nil
	}
	s.notBegun.Store(0)
	s.backlog.leave()
	s.member.unlink()
	s.place.unlink()
	if s.topic.scope != nil {
		s.hub.scopes.leave(s.topic)
	}
	if s.topic.everything.readers.empty() && s.topic.newVersions.readers.empty() {
		delete(s.hub.unchanged, s.topic)
	}
	if s.ended.fire(); s.inTurn {
		s.hub.turns--
	} else {
		s.finished.fire()
	}
	if hooks = s.hooks; s.config.OnEnd != nil {
		hooks = append(hooks, s.config.OnEnd)
	}
	s.backlog, s.hooks, s.config = nil, nil, Config{Muted: s.config.Muted}
	return hooks
}
