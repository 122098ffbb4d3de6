package reflector

import (
	"cmp"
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

// stallWarningInterval is how often a stream that is quiet before the end of its initial events is logged.
const stallWarningInterval = 10 * time.Second

// stream gives the sink the initial events of a watch as a list, and returns that watch, which the
// caller must stop. After an error a list may still work.
func (s *run) stream() (*openWatch, error) {
	steps := trace.New("Reflector WatchList", trace.Field{Key: "name", Value: s.Name()})
	defer steps.LogIfLong(slowList)
	for tries := new(streamTries); ; {
		if err := s.beforeList(); err != nil {
			return nil, err
		}
		began := s.now()
		s.monitor.enter(PhaseStreaming, ListProgress{Began: began})
		w, err := s.tryStream(steps)
		if err == nil || interrupted(err) || errors.As(err, new(commitError)) {
			return w, err
		}
		next, now := moveOn, s.now()
		s.updatePlan(func(p *plan) { next = p.afterStream(tries, began, now, err) })
		if next == againLater || errors.Is(err, errNoAnswer) {
			s.monitor.failed(err)
		}
		switch next {
		case moveOn:
			return nil, err
		case againLater:
			s.logger.V(2).Info("watch-list failed - backing off", s.fields("err", err)...)
			if err := s.backOff(s.options.Clock); err != nil {
				return nil, err
			}
		}
	}
}

// A commitError comes from the sink, so it says nothing about the server. It hides its cause from
// the plan, which would take a 410 from the sink for one from the server.
type commitError struct{ error }

func (e commitError) Error() string { return "unable to sync watch-list result: " + e.error.Error() }

func (s *run) tryStream(steps *trace.Trace) (synced *openWatch, err error) {
	w, err := s.open(s.planNow().streamRequest(s.timeoutSeconds()), nil)
	if err != nil {
		return nil, err
	}
	defer func() {
		if synced == nil {
			w.watcher.Stop()
		}
	}()
	list, skipped := s.sink.NewList(true), new(storeErrors)
	resourceVersion, err := w.collect(list, skipped)
	if err != nil {
		return nil, err
	}
	steps.Step("Objects streamed", trace.Field{Key: "count", Value: list.Len()})
	if consistencydetector.IsDataConsistencyDetectionForWatchListEnabled() {
		consistencydetector.CheckDataConsistency(s.ctx, s.Name(), resourceVersion, s.listAsStreamed, nil, metav1.ListOptions{}, list.Items)
	}
	if err := s.commit(list, streamed, resourceVersion, skipped); err != nil {
		return nil, commitError{err}
	}
	steps.Step("SyncWith done")
	return &openWatch{run: s, watcher: w.watcher, timeout: w.timeout, began: s.now(), inOrder: true}, nil
}

// collect puts the initial events into list, and returns the resourceVersion at their end.
func (w *openWatch) collect(list List, skipped *storeErrors) (string, error) {
	if ticking, ok := w.options.Clock.(clock.WithTicker); ok {
		ticker := ticking.NewTicker(stallWarningInterval)
		defer ticker.Stop()
		w.timer = ticker.C()
	} else {
		w.logger.Info("Warning: clock does not support WithTicker interface but exitOnInitialEventsEndBookmark was requested")
	}
	// A stream that is still sending objects is not overdue, however long it takes.
	for progressed := w.began; ; {
		event, object, err := w.next()
		switch {
		case errors.Is(err, errTimer):
			if w.now().Sub(progressed) >= w.timeout+timeoutGrace && !isFake(w.watcher) {
				return "", errStreamTimedOut
			}
			w.warnIfStalled()
			continue
		case errors.Is(err, errClosed) && w.now().Sub(w.began) >= w.timeout:
			return "", cmp.Or(w.closed(), errStreamTimedOut)
		case errors.Is(err, errClosed):
			return "", cmp.Or(w.closed(), errStreamCutShort)
		case err != nil:
			return "", err
		}
		id := idOf(object) // before the sink can edit it
		switch event.Type {
		case watch.Added, watch.Modified:
			err = list.Put(event.Object)
		case watch.Deleted:
			err = list.Remove(event.Object)
		case watch.Bookmark:
			if object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true" {
				w.logger.V(4).Info("Exiting watch because received the bookmark that marks the end of initial events stream",
					"reflector", w.Name(), "totalItems", w.events, "duration", w.now().Sub(w.began))
				return object.GetResourceVersion(), nil
			}
		}
		w.noteAnswer(event, id, err, skipped)
		if !w.inOrder {
			progressed = w.lastHeard
		}
		count := list.Len()
		w.monitor.update(func(s *Status) { s.List.Objects = count })
	}
}

func (w *openWatch) warnIfStalled() {
	var err error
	if quiet := w.now().Sub(w.lastHeard); w.events == 0 {
		err = fmt.Errorf("%s: awaiting required bookmark event for initial events stream, no events received for %v", w.Name(), w.now().Sub(w.began))
	} else if quiet >= stallWarningInterval {
		err = fmt.Errorf("%s: hasn't received required bookmark event marking the end of initial events stream, received last event %v ago", w.Name(), quiet)
	}
	if err != nil {
		w.logger.Info("Warning: event bookmark expired", "err", err)
	}
}

// listAsStreamed lists for the consistency detector, and treats the items as the sink treats
// streamed ones. Like the detector, it panics on a bad item.
func (s *run) listAsStreamed(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
	reply, err := s.source.ListWithContext(s.requestContext(options), options)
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
