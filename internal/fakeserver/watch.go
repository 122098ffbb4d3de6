package fakeserver

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
)

const unlimited = -1

// Watch is one open watch. ResultChan and Stop are the client's side, and the rest the server's.
// Events wait in a queue without a bound, so a slow client never blocks a write.
type Watch struct {
	Verb Verb

	server    *Server
	query     query
	bookmarks bool
	result    chan watch.Event
	wake      chan struct{}
	stopped   chan struct{}

	// Guarded by server.mu.
	queue     []watch.Event
	allowance int // events that may be sent before the watch pauses
	closing   bool
}

// ResultChan returns the events. The channel has no buffer.
func (w *Watch) ResultChan() <-chan watch.Event { return w.result }

// Stop ends the watch at once. It may be called again.
func (w *Watch) Stop() {
	w.update(func() {
		if i := slices.Index(w.server.watches, w); i >= 0 {
			w.server.watches = slices.Delete(w.server.watches, i, i+1)
			w.queue, w.closing = nil, true
			close(w.stopped)
		}
	})
}

// Send queues any event, well formed or not.
func (w *Watch) Send(event watch.Event) { w.update(func() { w.enqueue(event) }) }

// PauseAfter lets n more events through and holds back the rest until Resume.
func (w *Watch) PauseAfter(n int) { w.update(func() { w.allowance = n }) }

// Backlog returns the number of events that wait their turn.
func (w *Watch) Backlog() int {
	w.server.mu.Lock()
	defer w.server.mu.Unlock()
	return len(w.queue)
}

// Resume ends a pause.
func (w *Watch) Resume() { w.update(func() { w.allowance = unlimited }) }

// Close closes the channel after the queued events. Those that a pause holds back are lost.
func (w *Watch) Close() { w.update(w.close) }

// Fail is Close with a last ERROR event: the status of err, or a 500 if it has none.
func (w *Watch) Fail(err error) { w.update(func() { w.fail(err) }) }

func (w *Watch) update(edit func()) {
	w.server.mu.Lock()
	defer w.server.mu.Unlock()
	edit()
	w.signal()
}

func (w *Watch) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *Watch) enqueue(event watch.Event) {
	if !w.closing {
		w.queue = append(w.queue, event)
		w.signal()
	}
}

func (w *Watch) close() {
	if !w.closing && w.allowance != unlimited {
		w.queue = w.queue[:min(w.allowance, len(w.queue))]
	}
	w.closing = true
}

func (w *Watch) fail(err error) {
	if w.closing {
		return
	}
	var known apierrors.APIStatus
	if !errors.As(err, &known) {
		known = apierrors.NewInternalError(err)
	}
	w.close()
	w.queue = append(w.queue, watch.Event{Type: watch.Error, Object: new(known.Status())})
}

// next takes the event to send. Without one, it reports whether the watch is over.
func (w *Watch) next() (event watch.Event, ok, over bool) {
	w.server.mu.Lock()
	defer w.server.mu.Unlock()
	if len(w.queue) == 0 || w.allowance == 0 && !w.closing {
		return watch.Event{}, false, w.closing
	}
	if w.allowance > 0 {
		w.allowance--
	}
	event, w.queue[0] = w.queue[0], watch.Event{}
	w.queue = w.queue[1:]
	return event, true, false
}

func (w *Watch) deliver(ctx context.Context, timeout time.Duration) {
	defer close(w.result)
	defer w.update(func() { w.queue, w.closing = nil, true })
	var timedOut <-chan time.Time
	if timeout > 0 {
		timer := time.NewTimer(timeout)
		defer timer.Stop()
		timedOut = timer.C
	}
	for {
		event, ok, over := w.next()
		if over {
			return
		}
		result, wake := w.result, w.wake
		if ok {
			wake = nil
		} else {
			result = nil
		}
		select {
		case result <- event:
		case <-wake:
		case <-timedOut:
			return
		case <-w.stopped:
			return
		case <-ctx.Done():
			return
		}
	}
}
