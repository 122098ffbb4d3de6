package history

import (
	"context"
	"fmt"
	"slices"
	"testing/synctest"
	"time"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/subject"
)

// unwind is how long a request takes to fail once its context has ended. Were it immediate, upstream
// would choose at random between the failure and the cancellation.
const unwind = 10 * time.Millisecond

// link is the state of the connection between client and server.
type link struct {
	request *heldRequest      // the one that waits for its answer
	watch   *fakeserver.Watch // the one that is open

	lastVerb  fakeserver.Verb
	stalled   bool          // the watch is a stream that has not sent all its initial events
	allowance int           // the events that a stalled stream is still to send
	listed    int           // the server's revision when the last list or stream began
	touched   time.Duration // no later than the start of the timeout that now runs

	watching      bool // the watch is open and past any initial events
	watchingSince time.Duration
}

type heldRequest struct {
	fakeserver.Request
	answer chan error
	shown  bool
}

// hold keeps a request waiting until a step answers it.
func (r *replay) hold(ctx context.Context, request fakeserver.Request) error {
	if ctx.Err() == nil {
		held := &heldRequest{Request: request, answer: make(chan error, 1)}
		r.mu.Lock()
		if r.link.request != nil {
			r.notes = append(r.notes, violation+"two requests at once")
		}
		r.link.request = held
		r.mu.Unlock()
		select {
		case err := <-held.answer:
			return err
		case <-ctx.Done():
		}
	} else if r.kit.Ours() {
		r.note(violation + "a request after cancellation")
	}
	time.Sleep(unwind)
	return ctx.Err()
}

// adopt takes control of a new watch, whose events then flow only in settle.
func (r *replay) adopt(w *fakeserver.Watch) {
	w.PauseAfter(0)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.link.watch = w
}

// connection returns the waiting request and the open watch. Either or both are nil.
func (r *replay) connection() (*heldRequest, *fakeserver.Watch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.link.watch != nil && !slices.Contains(r.server.Watches(), r.link.watch) {
		r.link.watch, r.link.stalled = nil, false
	}
	return r.link.request, r.link.watch
}

// settle lets events flow until all goroutines are idle, and notes what the client did next.
func (r *replay) settle() {
	synctest.Wait()
	if _, w := r.connection(); w != nil {
		r.flow(w)
	}
	request, w := r.connection()
	r.trackWatch(w != nil && !r.link.stalled)
	switch {
	case !r.running:
	case request != nil && !request.shown:
		request.shown = true
		r.link.lastVerb = request.Verb
		r.showRequest(request.Request)
		if w != nil {
			r.out.add(violation + "a request while a watcher is open")
		}
	case request == nil && w == nil && !r.backoff.waiting:
		r.backoff.begin(r.now())
		if !r.setup.paged() {
			r.out.add("backs off")
		}
	}
}

func (r *replay) trackWatch(watching bool) {
	if watching && !r.link.watching {
		r.link.watchingSince, r.link.touched, r.trouble.cutStreams, r.trouble.exactLists = r.now(), r.now(), 0, 0
	}
	if watching || r.link.watching {
		r.backoff.sawWatch(r.now() - r.link.watchingSince)
	}
	r.link.watching = watching
}

func (r *replay) flow(w *fakeserver.Watch) {
	events := w.Backlog()
	if r.link.stalled {
		events, r.link.allowance = r.link.allowance, 0
	}
	burst := events
	if r.setup.Paced || r.setup.onDeltaFIFO() {
		burst = 1
	}
	for ; events > 0; events -= burst {
		w.PauseAfter(burst)
		synctest.Wait()
	}
}

func (r *replay) showRequest(request fakeserver.Request) {
	o := request.Options
	text := fmt.Sprintf("request %s version=%q", request.Verb, o.ResourceVersion)
	for _, part := range []struct {
		name  string
		value any
		set   bool
	}{
		{"match", o.ResourceVersionMatch, o.ResourceVersionMatch != ""},
		{"limit", o.Limit, o.Limit != 0},
		{"continue", o.Continue, o.Continue != ""},
		{"bookmarks", true, o.AllowWatchBookmarks},
		{"watch", true, o.Watch},
		{"initialEvents", request.Verb == fakeserver.VerbStream, o.SendInitialEvents != nil},
		{"selectors", o.LabelSelector + o.FieldSelector, o.LabelSelector+o.FieldSelector != ""},
		{"shard", r.setup.Sharded && fakeserver.ShardOf(o) == subject.HalfShard.String(), fakeserver.ShardOf(o) != ""},
		{"timeout", "in range", o.TimeoutSeconds != nil},
	} {
		if part.set {
			text += fmt.Sprintf(" %s=%v", part.name, part.value)
		}
	}
	if o.TimeoutSeconds != nil {
		least := max(r.setup.MinWatchTimeout, 5*time.Minute)
		if timeout := time.Duration(*o.TimeoutSeconds) * time.Second; timeout < least || timeout > 2*least {
			r.out.add(violation + fmt.Sprintf("timeout %v is outside [%v, %v]", timeout, least, 2*least))
		}
	}
	switch {
	case !r.setup.paged():
		r.out.add(text)
	case r.kit.Ours() && !r.followsPolicy(request):
		r.out.add(violation + "against the policy: " + text)
	}
}

// answer lets the waiting request through to the server, or fails it. A stream stalls after the given
// number of events, unless that is negative.
func (r *replay) answer(request *heldRequest, err error, stallAfter int) {
	r.mu.Lock()
	r.link.request = nil
	r.mu.Unlock()
	// The timeout of a stream runs from its request.
	if err != nil || request.Verb != fakeserver.VerbStream || r.setup.paged() {
		r.link.touched = r.now()
	}
	if err == nil && request.Verb != fakeserver.VerbWatch && request.Options.Continue == "" {
		r.beginSnapshot(request)
	}
	if err == nil && request.Verb == fakeserver.VerbWatch {
		r.backoff.sawWatch(0) // it may end before settle sees it
	}
	request.answer <- err
	synctest.Wait()
	if _, w := r.connection(); w != nil && request.Verb == fakeserver.VerbStream && stallAfter >= 0 {
		r.link.stalled, r.link.allowance = true, min(stallAfter, w.Backlog()-1)
	}
}

// beginSnapshot notes that a list or stream is about to be served.
func (r *replay) beginSnapshot(request *heldRequest) {
	r.link.listed = revisionOf(r.server.ResourceVersion())
	streamed := request.Verb == fakeserver.VerbStream
	if r.sink != nil {
		r.sink.streamed.Store(streamed)
	}
	if streamed && !r.setup.Server.NoStreaming {
		r.shuffle()
	}
}

// shuffle notes that handlers may be about to get a snapshot in map order.
func (r *replay) shuffle() {
	for _, h := range r.handlers {
		h.shuffled = true
	}
}
