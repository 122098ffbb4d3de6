package reflector

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/consistencydetector"
	"k8s.io/utils/clock"
	"k8s.io/utils/trace"
)

// stallWarningInterval is how often a quiet stream that owes its end is logged.
const stallWarningInterval = 10 * time.Second

// stream gives the sink the initial events of a watch as a list, and returns
// that watch, which the caller must stop. After an error a list may still work.
func (s *session) stream() (*feed, error) {
	steps := trace.New("Reflector WatchList", trace.Field{Key: "name", Value: s.Name()})
	defer steps.LogIfLong(slowList)
	tries := streamTries{doubted: s.where().streamPause > 0}
	for {
		if err := s.awaitServer(); err != nil {
			return nil, err
		}
		began := s.now()
		f, err := s.tryStream(steps)
		if err == nil || errors.Is(err, errStopped) {
			return f, err
		}
		var commitFailed commitError
		if errors.As(err, &commitFailed) {
			return nil, err
		}
		if isVersionUnavailable(err) && !isServerAway(err) {
			s.setUnavailable(true)
		}
		if errors.Is(err, errNoAnswer) {
			s.monitor.setError(err)
		}
		switch tries.after(err, s.now().Sub(began)) {
		case moveOn:
			return nil, err
		case againLater:
			s.monitor.setError(err)
			s.logger.V(2).Info("watch-list failed - backing off", s.fields("err", err)...)
			if err := s.pause(s.options.Clock); errors.Is(err, errStopped) {
				return nil, err
			}
		}
	}
}

// A commitError comes from the sink, so it says nothing about the server.
type commitError struct{ error }

func (e commitError) Error() string { return "unable to sync watch-list result: " + e.error.Error() }
func (e commitError) Unwrap() error { return e.error }

func (s *session) tryStream(steps *trace.Trace) (synced *feed, err error) {
	s.answerRelist()
	s.monitor.beginList(PhaseStreaming, s.now())
	f, err := s.open(s.where().streamRequest(s.timeoutSeconds()), nil)
	if err != nil {
		return nil, err
	}
	defer func() {
		if synced == nil {
			f.watcher.Stop()
		}
	}()
	list, refused := s.sink.NewList(true), new(refusals)
	version, err := f.collect(list, refused)
	if err != nil {
		return nil, err
	}
	s.move(func(p *position) { p.streamPause = 0 })
	steps.Step("Objects streamed", trace.Field{Key: "count", Value: list.Len()})
	if consistencydetector.IsDataConsistencyDetectionForWatchListEnabled() {
		consistencydetector.CheckDataConsistency(s.ctx, s.Name(), version, s.listAsStreamed, nil, metav1.ListOptions{}, list.Items)
	}
	if err := s.commit(list, version, refused); err != nil {
		return nil, commitError{err}
	}
	steps.Step("SyncWith done")
	return &feed{session: s, watcher: f.watcher, done: f.done, timeout: f.timeout, began: s.now(), inOrder: true}, nil
}

// collect puts the initial events into list, and returns the version at their end.
func (f *feed) collect(list List, refused *refusals) (version string, err error) {
	if ticking, ok := f.options.Clock.(clock.WithTicker); ok {
		ticker := ticking.NewTicker(stallWarningInterval)
		defer ticker.Stop()
		f.alarm = ticker.C()
	} else {
		f.logger.Info("Warning: clock does not support WithTicker interface but exitOnInitialEventsEndBookmark was requested")
	}
	// A stream that is still sending objects is not overdue, however long it takes.
	progressed := f.began
	for {
		event, object, err := f.next()
		switch {
		case errors.Is(err, errAlarm):
			if f.now().Sub(progressed) >= f.timeout+timeoutGrace && f.honoursTimeout() {
				return "", errStreamTimedOut
			}
			f.warnIfStalled()
			continue
		case errors.Is(err, errClosed):
			return "", f.closedEarly()
		case err != nil:
			return "", err
		}
		id := idOf(object)
		switch event.Type {
		case watch.Added, watch.Modified:
			err = list.Put(event.Object)
		case watch.Deleted:
			err = list.Remove(event.Object)
		case watch.Bookmark:
			if object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true" {
				f.logger.V(4).Info("Exiting watch because received the bookmark that marks the end of initial events stream",
					"reflector", f.Name(), "totalItems", f.events, "duration", f.now().Sub(f.began))
				return object.GetResourceVersion(), nil
			}
		default:
			f.logUnknown(event)
		}
		f.settle(event, id, err, refused)
		if !f.inOrder {
			progressed = f.lastHeard
		}
		f.monitor.update(func(s *Status) { s.List.Objects = list.Len() })
	}
}

func (f *feed) closedEarly() error {
	if err := f.closed(); err != nil {
		return err
	}
	if f.now().Sub(f.began) >= f.timeout {
		return errStreamTimedOut
	}
	return errStreamCutShort
}

func (f *feed) warnIfStalled() {
	var err error
	if quiet := f.now().Sub(f.lastHeard); f.events == 0 {
		err = fmt.Errorf("%s: awaiting required bookmark event for initial events stream, no events received for %v", f.Name(), f.now().Sub(f.began))
	} else if quiet >= stallWarningInterval {
		err = fmt.Errorf("%s: hasn't received required bookmark event marking the end of initial events stream, received last event %v ago", f.Name(), quiet)
	}
	if err != nil {
		f.logger.Info("Warning: event bookmark expired", "err", err)
	}
}

// listAsStreamed lists for the consistency detector, and treats the items as
// the sink treats streamed ones. Like the detector, it panics on a bad item.
func (s *session) listAsStreamed(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	reply, err := s.source.ListWithContext(s.decorate(ctx, options), options)
	if err != nil {
		return nil, err
	}
	list := s.sink.NewList(true)
	if err := meta.EachListItemWithAlloc(reply, func(item runtime.Object) error { return list.Put(item) }); err != nil {
		panic(err)
	}
	treated := new(internalversion.List)
	for _, item := range list.Items() {
		treated.Items = append(treated.Items, item.(runtime.Object))
	}
	return treated, nil
}
