package fanout

import (
	"runtime/pprof"
	"time"

	"k8s.io/klog/v2"
)

const (
	// A handler whose turn took less than briefTurn gets more callbacks in the
	// next, and any other gets one. So the clock is read seldom for quick
	// handlers, and times every callback of slow ones.
	briefTurn = time.Millisecond
	// After shift a worker leaves the queue to another, if there is one. Workers
	// that were only preempted would otherwise add up under sustained load.
	shift = time.Millisecond
	// Above tracedBacklog, slow callbacks are traced at verbosity 2.
	tracedBacklog = 1024
)

// work gives turns to ready subscriptions until there is none.
func (h *Hub) work() {
	var b batch
	defer func() {
		if s := b.subscription; s != nil {
			// The handler called runtime.Goexit, or its panic is ending the process.
			s.Cancel()
			h.mu.Lock()
			h.endTurn(&b)
			h.mu.Unlock()
		}
		h.workers.Done()
	}()
	h.mu.Lock()
	h.clock.read()
	began := h.clock.now
	for {
		othersSeek := h.seeking.Add(-1) > 0
		if h.ready.head == nil || othersSeek && h.clock.now-began > shift {
			h.mu.Unlock()
			return
		}
		h.beginTurn(&b, h.ready.head)
		h.unlockAndDispatch()
		pprof.SetGoroutineLabels(h.labels)
		b.run()
		h.seeking.Add(1)
		h.mu.Lock()
		h.endTurn(&b)
	}
}

func (h *Hub) beginTurn(b *batch, s *Subscription) {
	h.ready.remove(s)
	b.subscription, b.handler, b.logger, b.pauseEnded = s, s.config.Handler, s.config.Logger, s.pauseEnded
	limit := s.stride
	if waiting := s.backlog() - 1; waiting > tracedBacklog && klog.V(2).Enabled() {
		b.traceName, b.traceBacklog, limit = s.config.Name, waiting, 1
	}
	if s.coalescer != nil {
		b.setOne(s.coalescer.pop(), true)
	} else {
		s.cursor.fill(b, &h.log, limit)
	}
	s.inTurn, s.turnBegan = true, h.clock.dateTurn()
}

func (h *Hub) endTurn(b *batch) {
	s := b.subscription
	done := b.started
	if done > 1 {
		s.started.Store(0)
	}
	s.inTurn = false
	s.initialLeft -= b.initialAdds
	s.checkSynced()
	panicked, paused := b.panicked, b.paused
	*b = batch{}
	if s.ended.Load() {
		closeIfMade(s.finishedSignal)
		return
	}

	if panicked {
		s.pauseEnded = make(chan struct{})
	} else if paused {
		s.pauseEnded = nil
	}
	if s.coalescer == nil {
		s.cursor.advance(done)
	}
	q := h.queueOf(s)
	if q == &h.ready || h.ready.len == 0 {
		h.clock.read()
	}
	if s.pauseEnded != nil || h.clock.now-s.turnBegan >= briefTurn {
		s.stride = 1
	} else if q == &h.ready && done == s.stride {
		s.stride = min(4*s.stride, maxSegmentLen)
	}
	if q != nil {
		q.push(s)
	}
	if q == &h.idle {
		h.trimIfIdle()
	}
}
