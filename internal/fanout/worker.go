package fanout

import (
	"context"
	"runtime/pprof"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"k8s.io/utils/trace"
)

const (
	// After a turn that took less than briefTurn, a handler gets up to maxBatch
	// callbacks in the next, and otherwise one. So quick handlers share the cost
	// of the lock and the clock among many, and slow ones have each one timed.
	briefTurn = time.Millisecond
	maxBatch  = 128
	// An extra worker that has delivered a change stays this long for the next.
	// That is well within the time that goleak gives a goroutine to end.
	extraWorkerStay = 100 * time.Millisecond
	// pauseAfterPanic keeps a handler that always panics from flooding the log.
	pauseAfterPanic = time.Second
	// Above tracedBacklog, slow callbacks are traced at verbosity 2.
	tracedBacklog = 1024
)

// A worker is the state of one goroutine that gives turns to ready subscriptions.
//
// A new goroutine has to grow its stack again, which can cost as much as the
// handler itself. So a hub keeps one worker from Start to Stop. Extra ones serve
// the other subscriptions while it is in a callback, and soon leave.
type worker struct {
	hub             *Hub
	deliveredChange bool // anything but an initial add, ever

	// These describe the present turn.
	subscription *Subscription
	handler      Handler
	logger       klog.Logger
	batch        []Event
	begun        int // callbacks of batch
	panics       int
	trace        []trace.Field // not nil if the callback is to be traced
}

// work is the body of a worker, which its caller has counted in workers and seeking.
func (h *Hub) work(permanent bool) {
	defer h.workers.Done()
	w := worker{hub: h}
	defer w.abandonTurn()
	var leave <-chan time.Time
	for {
		if w.serveReady(); !permanent && leave == nil {
			if !w.deliveredChange {
				return
			}
			leave = time.After(extraWorkerStay)
		}
		if cap(w.batch) > 1 && !permanent {
			w.batch = nil // there may be as many extra workers as there were blocked handlers
		}
		select {
		case <-h.wake:
		case <-leave:
			return
		case <-h.stopped:
			return
		}
	}
}

// serveReady gives turns until no subscription is ready, or other workers have taken over.
func (w *worker) serveReady() {
	h := w.hub
	now := time.Since(h.started)
	h.mu.Lock()
	h.visits++
	for h.seeking.Add(-1); !h.ready.empty(); {
		if !w.beginTurn(h.ready.front(), now) {
			continue
		}
		othersReady, visits := !h.ready.empty(), h.visits
		h.unlockAndDispatch()
		pprof.SetGoroutineLabels(h.labels)
		for w.begun < len(w.batch) {
			w.deliver()
		}
		h.seeking.Add(1)
		h.mu.Lock()
		h.seeking.Add(-1)
		// The clock costs as much as the rest of a quick turn. If another worker has
		// been on its way all this time, only its wait for a processor has passed.
		if !othersReady || h.visits != visits {
			now = time.Since(h.started)
		}
		overlapped := h.visits != visits
		h.visits++
		w.endTurn(now)
		// Workers that were only preempted would add up, and take the processors from
		// the reflector. So one that had company leaves the rest to one that is on its way.
		if overlapped && h.seeking.Load() > 0 {
			break
		}
	}
	h.unlockAndDispatch()
}

// beginTurn takes a batch from s. It reports false if the event that made s
// ready was not for it. It needs hub.mu.
func (w *worker) beginTurn(s *Subscription, now time.Duration) bool {
	limit, waiting := maxBatch, s.backlog.len()-1
	if waiting < 0 {
		s.requeue()
		return false
	}
	if waiting > tracedBacklog && !s.config.Untraced && klog.V(2).Enabled() {
		w.trace = []trace.Field{{Key: "handler", Value: s.config.Name}, {Key: "pendingNotifications", Value: int64(waiting)}}
	}
	if s.slow || w.trace != nil {
		limit = 1
	}
	w.subscription, w.handler, w.logger = s, s.config.Handler, s.config.Logger
	w.batch = s.backlog.take(w.batch, limit)
	s.notBegun.Store(int32(len(w.batch)))
	s.place.unlink()
	s.inTurn, s.inResync, s.turnBegan = true, w.batch[0].Kind == resync, now
	w.hub.turns++
	return true
}

// deliver makes the batch's remaining callbacks, up to one that panics.
func (w *worker) deliver() {
	s := w.subscription
	if s.panicked {
		select {
		case <-time.After(pauseAfterPanic):
		case <-s.channelOf(&s.ended):
		}
	}
	defer utilruntime.HandleCrashWithLogger(w.logger)
	if w.trace != nil {
		defer trace.New("processorListener handler", w.trace...).LogIfLong(100 * time.Millisecond)
	}
	s.panicked = true
	w.panics++
	for w.begun < len(w.batch) {
		if s.notBegun.Add(-1) < 0 {
			w.batch = w.batch[:w.begun] // the subscription has ended
			break
		}
		w.begun++
		w.batch[w.begun-1].Deliver(w.handler)
	}
	s.panicked = false
	w.panics--
}

// endTurn needs hub.mu.
func (w *worker) endTurn(now time.Duration) {
	s := w.subscription
	if w.begun > 0 && w.batch[0].Kind == InitialAdd {
		s.passInitialAdds(w.begun - w.panics)
	} else {
		w.deliveredChange = true
	}
	s.inTurn, s.inResync, s.slow = false, false, now-s.turnBegan >= briefTurn
	if s.backlog == nil {
		s.finished.fire()
		w.batch = nil // it may have been cut short
	} else {
		w.hub.turns--
		s.requeue()
	}
	clear(w.batch)
	*w = worker{hub: w.hub, deliveredChange: w.deliveredChange, batch: w.batch[:0]}
}

// abandonTurn ends the subscription whose handler called runtime.Goexit, or whose
// panic is ending the process.
func (w *worker) abandonTurn() {
	if w.subscription != nil {
		w.subscription.Cancel()
		w.hub.mu.Lock()
		defer w.hub.mu.Unlock()
		w.endTurn(0)
	}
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
