package reflector

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/internal/compat"
)

// timeoutGrace is how long a watch may outlast the timeout that it asked for.
const timeoutGrace = time.Minute

// What ends a read from an openWatch, besides errStopped, errRelist and faults.
var (
	errClosed = errors.New("the watch closed")
	errTimer  = errors.New("the timer fired")
)

// An openWatch reads and checks the events of one watcher, until whoever holds it stops the
// watcher. A streaming list has two in turn: one for its initial events, and one for the rest.
type openWatch struct {
	*run
	watcher watch.Interface
	timeout time.Duration // as asked for

	began          time.Time // when it was asked for
	opened         time.Time // when the request returned
	earlierContact time.Time // Status.LastContact from before that
	lastHeard      time.Time // zero until an event comes
	events         int       // that passed the check
	inOrder        bool      // the events' resourceVersions only rise from here on
	initialEvents  bool      // of a streaming list are being read
	resyncFailed   bool      // which ends the resyncs until the next list

	// Any of these that is not nil also ends a read.
	timer  <-chan time.Time
	relist <-chan struct{}
	faults <-chan error
}

// open starts a watch or a streaming list. relist, which may be nil, interrupts that.
func (s *run) open(options metav1.ListOptions, relist <-chan struct{}) (w *openWatch, err error) {
	w = &openWatch{run: s, began: s.now(), timeout: time.Duration(*options.TimeoutSeconds) * time.Second}
	isStream := options.SendInitialEvents != nil
	var overdue <-chan time.Time
	if s.options.ReplaceSilentWatches {
		overdue = time.After(w.timeout + timeoutGrace)
	}
	w.watcher, err = call(s, func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		watcher, err := s.source.WatchWithContext(ctx, options)
		if err != nil && isStream && isFake(watcher) {
			return nil, err // not to be stopped: a test may hand out the same one after the list
		}
		return watcher, err
	}, options, relist, overdue)
	if err != nil || w.watcher == nil {
		return nil, cmp.Or(err, errNoWatcher)
	}
	w.opened, w.inOrder = s.now(), !isStream && (isSpecific(options.ResourceVersion) || !compat.DoubtsOrderOfAdds)
	w.initialEvents = isStream
	s.monitor.update(func(status *Status) {
		if w.earlierContact = status.LastContact; isEmpty(w.watcher) {
			return
		}
		if status.LastContact = w.opened; !isStream {
			status.LastError = nil
		}
	})
	return w, nil
}

var emptyWatchType = reflect.TypeOf(watch.NewEmptyWatch())

// isEmpty recognises what package rest returns, with no error, when its retries have run out.
func isEmpty(w watch.Interface) bool { return reflect.TypeOf(w) == emptyWatchType }

// isFake recognises the watchers that tests hold open for hours of fake time.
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
func (w *openWatch) next() (watch.Event, metav1.Object, error) {
	for {
		event, err := w.receive()
		if err != nil {
			return event, nil, err
		}
		w.lastHeard = w.now()
		w.monitor.update(func(s *Status) { s.LastContact = w.lastHeard })
		if event.Type == watch.Error {
			if isNilPointer(event.Object) {
				event.Object = nil
			}
			err := apierrors.FromObject(event.Object)
			w.updatePlan(func(p *plan) { p.heardError(err, time.Now()) })
			return event, nil, err
		}
		if object, ok := w.expected.check(w.ctx, w.Name(), event, w.initialEvents || compat.TablesAlwaysRefused); ok {
			w.events++
			w.inOrder = w.inOrder || event.Type == watch.Modified || event.Type == watch.Deleted || event.Type == watch.Bookmark
			return event, object, nil
		}
	}
}

func (w *openWatch) receive() (none watch.Event, err error) {
	// These two go before events that are waiting.
	if w.ctx.Err() != nil {
		return none, errStopped
	}
	if len(w.relist) > 0 {
		return none, errRelist
	}
	// The channel is asked for each time, because fake watchers change theirs on Reset.
	events := w.watcher.ResultChan()
	if len(w.faults) == 0 {
		// A select on five channels costs as much as the rest of an event's way to the store.
		select {
		case event, open := <-events:
			return received(event, open)
		default:
		}
	}
	select {
	case event, open := <-events:
		return received(event, open)
	case <-w.ctx.Done():
		return none, errStopped
	case <-w.relist:
		return none, w.relistAsked()
	case err := <-w.faults:
		w.resyncFailed = true
		return none, err
	case <-w.timer:
		return none, errTimer
	}
}

func received(event watch.Event, open bool) (watch.Event, error) {
	if !open {
		return event, errClosed
	}
	return event, nil
}

// closed returns an error if the watch closed too soon to have been a working one.
func (w *openWatch) closed() (err error) {
	lasted := w.now().Sub(w.began)
	// A wrapper hides an empty watcher's type. Behind a proxy that holds back the header, a quiet
	// watch also opens only as it closes, but that is at its timeout.
	if isEmpty(w.watcher) || w.lastHeard.IsZero() && w.now().Sub(w.opened) < time.Second && lasted < w.timeout {
		err = errNoAnswer
		w.monitor.update(func(s *Status) { s.LastContact = w.earlierContact })
	}
	if w.events == 0 && lasted < time.Second {
		return &VeryShortWatchError{Name: w.Name()}
	}
	w.logger.V(4).Info("Watch close", w.fields("totalItems", w.events)...)
	return err
}

// noteAnswer logs the sink's answer to an event, keeps missing current, and reports whether the
// sink took the event.
func (w *openWatch) noteAnswer(event watch.Event, id objectID, err error, missing *storeErrors) (taken bool) {
	var message string
	switch event.Type {
	case watch.Added:
		message = "Unable to add watch event object to store"
		missing.set(id, err)
	case watch.Modified:
		message = "Unable to update watch event object to store"
		missing.set(id, err)
	case watch.Deleted:
		message = "Unable to delete watch event object from store"
		missing.set(id, nil) // no later event would mend an error
	case watch.Bookmark:
		message = "Unable to send bookmark event to store"
	default:
		utilruntime.HandleErrorWithContext(w.ctx, nil, "Unknown watch event", "reflector", w.Name(), "event", event)
		return false
	}
	if err != nil {
		utilruntime.HandleErrorWithContext(w.ctx, err, message, "reflector", w.Name(), "object", event.Object)
	}
	return err == nil
}
