package reflector

import (
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
)

// watch applies events, from w if it is not nil and then from one new watch after another, until a
// relist is needed. As in client-go, that is an error only if a watch could not be opened.
func (s *run) watch(w *openWatch) error {
	resyncFaults, stopResyncs := s.startResyncs()
	defer stopResyncs()
	internalErrors := NewRetryWithDeadline(s.MaxInternalErrorRetryDuration, time.Minute, apierrors.IsInternalError, s.options.Clock)
	for tries := (watchTries{mayResume: s.options.ResumeWatches}); ; w = nil {
		var end watchEnd
		if w == nil {
			w, end.err = s.openAtResourceVersion()
		}
		if end.err == nil {
			end = w.follow(resyncFaults)
			tries.mayResume = tries.mayResume && !w.resyncFailed
			internalErrors.After(end.err)
			end.retryInternal = apierrors.IsInternalError(end.err) && internalErrors.ShouldRetry()
		}
		var next step
		s.updatePlan(func(p *plan) { next = p.afterWatch(&tries, end) })
		s.monitor.failed(end.err)
		if interrupted(end.err) || next == moveOn && !end.opened {
			return end.err
		}
		s.logWatchEnd(end)
		switch next {
		case moveOn:
			return nil
		case againLater:
			if err := s.backOff(s.options.Clock); err != nil {
				return err
			}
		}
	}
}

func (s *run) openAtResourceVersion() (*openWatch, error) {
	if err := s.awaitNamedDelay(); err != nil {
		return nil, err
	}
	if len(s.monitor.relist) > 0 {
		return nil, errRelist
	}
	s.monitor.enter(PhaseWatching, ListProgress{})
	return s.open(s.planNow().watchRequest(s.timeoutSeconds()), s.monitor.relist)
}

func (s *run) logWatchEnd(end watchEnd) {
	switch err := end.err; {
	case err == nil, errors.Is(err, errNoAnswer):
	case !end.opened && !errors.Is(err, errSilent):
		s.logger.V(4).Info("Watch failed - backing off", s.fields("err", err)...)
	case isExpired(err):
		s.logger.V(4).Info("Watch closed", s.fields("err", err)...)
	case apierrors.IsTooManyRequests(err):
		s.logger.V(2).Info("Watch returned 429 - backing off", s.fields()...)
	case end.retryInternal:
		s.logger.V(2).Info("Retrying watch after internal error", s.fields("err", err)...)
	default:
		s.logger.Info("Warning: watch ended with error", s.fields("err", err)...)
	}
}

// follow applies events until the watch ends, and stops it.
func (w *openWatch) follow(resyncFaults <-chan error) watchEnd {
	defer w.watcher.Stop()
	w.relist, w.faults = w.monitor.relist, resyncFaults
	var silence *time.Timer
	patience := w.timeout + timeoutGrace
	if w.options.ReplaceSilentWatches && !isFake(w.watcher) {
		// A timer's own channel would make every wait for an event twice as dear.
		fired := make(chan time.Time, 1)
		silence = time.AfterFunc(patience, func() { fired <- time.Time{} })
		defer silence.Stop()
		w.timer = fired
	}
	for from, hadObject := w.LastSyncResourceVersion(), false; ; {
		event, object, err := w.next()
		switch {
		case err == nil:
			hadObject = hadObject || event.Type != watch.Bookmark
			// The sink may edit the object, so its metadata is read first.
			w.apply(event, idOf(object), object.GetResourceVersion())
			continue
		case errors.Is(err, errClosed):
			err = w.closed()
		case errors.Is(err, errTimer):
			if quiet := w.now().Sub(w.lastHeard); quiet < patience {
				silence.Reset(patience - quiet)
				continue
			}
			err = errSilent
		}
		return watchEnd{err: err, opened: true, lasted: w.now().Sub(w.began), advanced: w.LastSyncResourceVersion() != from, hadObject: hadObject}
	}
}

func (w *openWatch) apply(event watch.Event, id objectID, resourceVersion string) {
	if w.inOrder && w.options.VersionFirst {
		w.setResourceVersion(resourceVersion)
	}
	var err error
	switch event.Type {
	case watch.Modified:
		err = w.sink.Update(event.Object)
	case watch.Added:
		err = w.sink.Add(event.Object)
	case watch.Deleted:
		err = w.sink.Delete(event.Object)
	case watch.Bookmark:
		err = w.sink.Bookmark(resourceVersion)
	}
	if w.noteAnswer(event, id, err, w.storeErrors) {
		w.monitor.update(func(s *Status) { s.CurrentAt = w.lastHeard })
	}
	if w.inOrder {
		if !w.options.VersionFirst {
			w.setResourceVersion(resourceVersion)
		}
		w.sink.Reached(resourceVersion)
	}
	w.sink.Flush()
}
