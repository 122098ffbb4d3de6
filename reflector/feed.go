package reflector

import (
	"context"
	"errors"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
)

const (
	// timeoutGrace is how long a watch may outlast the timeout that it asked for.
	timeoutGrace = time.Minute
	// While events are waiting, the clock, the alarm and resync faults are looked
	// at once in this many.
	eventsPerLook = 255
)

// What ends a read from a feed, besides errStopped and errRelist.
var (
	errClosed = errors.New("the watch closed")
	errAlarm  = errors.New("the alarm rang")
)

// A feed is an open watch.
type feed struct {
	*session
	watcher watch.Interface
	done    <-chan struct{} // of the session's context
	timeout time.Duration   // as asked for

	opened         time.Time
	earlierContact time.Time // Status.LastContact from before it opened

	// These describe the present part: the initial events, or what follows them.
	began     time.Time
	lastHeard time.Time // zero until an event comes
	events    int       // admitted
	unlooked  int       // taken since the last look
	inOrder   bool      // the events' versions only rise from here on
	hadObject bool      // some event was not a bookmark

	// Any of these that is not nil also ends a read.
	alarm  <-chan time.Time
	relist <-chan struct{}
	faults <-chan error
}

// open starts a watch. relist, which may be nil, interrupts that.
func (s *session) open(options metav1.ListOptions, relist <-chan struct{}) (*feed, error) {
	f := &feed{session: s, done: s.ctx.Done(), began: s.now(), timeout: time.Duration(*options.TimeoutSeconds) * time.Second}
	q := request[watch.Interface]{
		call: func(ctx context.Context) (watch.Interface, error) {
			w, err := s.source.WatchWithContext(s.decorate(ctx, options), options)
			if err != nil && options.SendInitialEvents != nil && isFake(w) {
				return nil, err // a test may hand out the same one after the list
			}
			return w, err
		},
		discard: func(w watch.Interface) {
			if w != nil && !isNilPointer(w) {
				w.Stop()
			}
		},
		relist: relist,
	}
	if s.options.ReplaceSilentWatches {
		limit := time.NewTimer(f.timeout + timeoutGrace)
		defer limit.Stop()
		q.timeout = limit.C
	}
	var err error
	if f.watcher, err = q.do(s); err != nil {
		return nil, err
	}
	if f.watcher == nil {
		return nil, errNoWatcher
	}
	f.opened = s.now()
	s.monitor.update(func(status *Status) {
		if f.earlierContact = status.LastContact; !isEmpty(f.watcher) {
			status.LastContact = f.opened
		}
	})
	return f, nil
}

// isEmpty recognises what package rest returns, with no error, when its retries have run out.
func isEmpty(w watch.Interface) bool { return reflect.TypeOf(w) == emptyWatchType }

var emptyWatchType = reflect.TypeOf(watch.NewEmptyWatch())

// honoursTimeout is false for the watchers that tests hold open for hours of fake time.
func (f *feed) honoursTimeout() bool { return !isFake(f.watcher) }

func isFake(w watch.Interface) bool {
	if wrapper, ok := w.(interface{ Unwrap() watch.Interface }); ok {
		w = wrapper.Unwrap()
	}
	switch w.(type) {
	case *watch.FakeWatcher, *watch.RaceFreeFakeWatcher:
		return true
	}
	return false
}

// next returns the next event that is fit to apply, with its object's metadata.
func (f *feed) next() (watch.Event, metav1.Object, error) {
	for {
		event, err := f.receive()
		if err != nil {
			return event, nil, err
		}
		if event.Type == watch.Error {
			if isNilPointer(event.Object) {
				event.Object = nil
			}
			err := apierrors.FromObject(event.Object)
			f.notBefore.Store(ptr.To(time.Now().Add(namedDelay(err))))
			return event, nil, err
		}
		if object, ok := f.expected.admit(f.ctx, f.Name(), event); ok {
			f.events++
			f.inOrder = f.inOrder || event.Type == watch.Modified || event.Type == watch.Deleted || event.Type == watch.Bookmark
			return event, object, nil
		}
	}
}

func (f *feed) receive() (event watch.Event, err error) {
	select {
	case <-f.done:
		return event, errStopped
	default:
	}
	if len(f.relist) > 0 {
		return event, errRelist
	}
	// The channel is asked for each time, because fake watchers change theirs on Reset.
	events, open := f.watcher.ResultChan(), false
	if f.unlooked++; f.unlooked < eventsPerLook && !f.lastHeard.IsZero() {
		select {
		case event, open = <-events:
			return event, closedUnless(open)
		default:
		}
	}
	f.unlooked = 0
	f.sink.Flush()
	select {
	case event, open = <-events:
		if open {
			f.hear()
		}
		return event, closedUnless(open)
	case <-f.done:
		return event, errStopped
	case <-f.relist:
		return event, f.relistAsked()
	case err = <-f.faults:
		return event, err
	case <-f.alarm:
		return event, errAlarm
	}
}

func closedUnless(open bool) error {
	if open {
		return nil
	}
	return errClosed
}

func (f *feed) hear() {
	f.lastHeard = f.now()
	f.monitor.update(func(s *Status) { s.LastContact = f.lastHeard })
}

// closed returns an error if the server closed the watch suspiciously soon.
func (f *feed) closed() error {
	var err error
	lasted := f.now().Sub(f.began)
	// A wrapper hides an empty watcher's type. Behind a proxy that holds back the
	// header, a quiet watch also opens only as it closes, but that is at its timeout.
	if isEmpty(f.watcher) || f.lastHeard.IsZero() && f.now().Sub(f.opened) < time.Second && lasted < f.timeout {
		err = errNoAnswer
		f.monitor.update(func(s *Status) { s.LastContact = f.earlierContact })
	}
	if f.events == 0 && lasted < time.Second {
		return &VeryShortWatchError{Name: f.Name()}
	}
	f.logger.V(4).Info("Watch close", f.fields("totalItems", f.events)...)
	return err
}

var refusalMessages = map[watch.EventType]string{
	watch.Added:    "Unable to add watch event object to store",
	watch.Modified: "Unable to update watch event object to store",
	watch.Deleted:  "Unable to delete watch event object from store",
	watch.Bookmark: "Unable to send bookmark event to store",
}

// settle logs the answer to an event and keeps refused current. It reports
// whether refused may have changed.
func (f *feed) settle(event watch.Event, id objectID, err error, refused *refusals) bool {
	if err != nil {
		utilruntime.HandleErrorWithContext(f.ctx, err, refusalMessages[event.Type], "reflector", f.Name(), "object", event.Object)
	}
	if event.Type == watch.Deleted {
		err = nil // no later event would mend it
	}
	if event.Type == watch.Bookmark || err == nil && refused.empty() {
		return false
	}
	refused.note(id, err)
	return true
}

func (f *feed) logUnknown(event watch.Event) {
	utilruntime.HandleErrorWithContext(f.ctx, nil, "Unknown watch event", "reflector", f.Name(), "event", event)
}
