package reflector

import (
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
)

// healthyWatch is how long a watch that brings nothing must last to show that the server works.
const healthyWatch = 10 * time.Second

// watch applies events, from stream if it is not nil and then from one new
// watch after another. It returns nil when a relist is needed.
func (s *session) watch(stream *feed) error {
	resyncFaults, stopResyncs := s.startResyncs()
	defer stopResyncs()
	internalErrors := NewRetryWithDeadline(s.MaxInternalErrorRetryDuration, time.Minute, apierrors.IsInternalError, s.options.Clock)
	tries := watchTries{mayResume: s.options.ResumeWatches}
	for f := stream; ; f = nil {
		if f == nil {
			var err error
			if f, err = s.resume(&tries); err != nil {
				return err
			}
		}
		f.relist, f.faults = s.monitor.relist, resyncFaults
		from := s.where().version
		err := f.follow()

		lasted, movedOn := s.now().Sub(f.began), f.hadObject && s.where().version != from
		if errors.Is(err, errNoAnswer) {
			lasted = 0
		}
		if err == nil || s.where().version != from {
			tries.resumes = 0
		}
		if movedOn || lasted >= healthyWatch {
			s.backoff.serverWorked()
		}
		if tries.fruitless++; movedOn || lasted >= time.Second {
			tries.fruitless = 0
		}
		if interrupted(err) {
			return err
		}
		internalErrors.After(err)
		retryInternal := apierrors.IsInternalError(err) && internalErrors.ShouldRetry()
		if err != nil {
			s.monitor.setError(err)
			s.logWatchEnd(err, retryInternal)
		}
		switch tries.after(err, retryInternal) {
		case moveOn:
			s.move(func(p *position) { p.watchFailed(err) })
			return nil
		case againLater:
			if err := s.pause(s.options.Clock); err != nil {
				return err
			}
		}
	}
}

// resume opens a watch from the last version, waiting while the server is away.
func (s *session) resume(tries *watchTries) (*feed, error) {
	for {
		if err := s.awaitServer(); err != nil {
			return nil, err
		}
		if len(s.monitor.relist) > 0 {
			return nil, errRelist
		}
		s.monitor.enter(PhaseWatching)
		options := s.where().watchRequest(s.timeoutSeconds())
		f, err := s.open(options, s.monitor.relist)
		if err == nil {
			if !isEmpty(f.watcher) {
				s.monitor.setError(nil)
			}
			f.inOrder = isSpecific(options.ResourceVersion)
			return f, nil
		}
		switch tries.afterRefusal(err) {
		case again:
			s.monitor.setError(err)
			s.logWatchEnd(err, false)
		case againLater:
			s.monitor.setError(err)
			s.logger.V(4).Info("Watch failed - backing off", s.fields("err", err)...)
			if err := s.pause(s.options.Clock); err != nil {
				return nil, err
			}
		case moveOn:
			s.move(func(p *position) { p.watchFailed(err) })
			return nil, err
		}
	}
}

func (s *session) logWatchEnd(err error, retryInternal bool) {
	switch {
	case errors.Is(err, errNoAnswer): // client-go takes it for an ordinary close
	case isExpired(err):
		s.logger.V(4).Info("Watch closed", s.fields("err", err)...)
	case apierrors.IsTooManyRequests(err):
		s.logger.V(2).Info("Watch returned 429 - backing off", s.fields()...)
	case retryInternal:
		s.logger.V(2).Info("Retrying watch after internal error", s.fields("err", err)...)
	default:
		s.logger.Info("Warning: watch ended with error", s.fields("err", err)...)
	}
}

// follow applies events until the watch ends, and stops it.
func (f *feed) follow() error {
	defer f.watcher.Stop()
	defer f.sink.Flush()
	var silence *time.Timer
	patience := f.timeout + timeoutGrace
	if f.options.ReplaceSilentWatches && f.honoursTimeout() {
		silence = time.NewTimer(patience)
		defer silence.Stop()
		f.alarm = silence.C
	}
	for {
		event, object, err := f.next()
		switch {
		case err == nil:
			f.hadObject = f.hadObject || event.Type != watch.Bookmark
			// The sink may edit the object, so its metadata is read first.
			f.apply(event, idOf(object), object.GetResourceVersion())
		case errors.Is(err, errClosed):
			return f.closed()
		case !errors.Is(err, errAlarm):
			return err
		case f.now().Sub(f.lastHeard) >= patience:
			return errSilent
		default:
			silence.Reset(f.lastHeard.Add(patience).Sub(f.now()))
		}
	}
}

func (f *feed) apply(event watch.Event, id objectID, version string) {
	if f.inOrder && f.options.VersionFirst {
		f.setVersion(version)
	}
	var err error
	switch event.Type {
	case watch.Modified:
		err = f.sink.Update(event.Object)
	case watch.Added:
		err = f.sink.Add(event.Object)
	case watch.Deleted:
		err = f.sink.Delete(event.Object)
	case watch.Bookmark:
		err = f.sink.Bookmark(version)
	default:
		f.logUnknown(event)
	}
	if err == nil && refusalMessages[event.Type] != "" {
		f.monitor.setCurrentAt(f.now())
	}
	if f.settle(event, id, err, f.refused) {
		f.monitor.setObjectError(f.refused.latest())
	}
	if f.inOrder {
		if !f.options.VersionFirst {
			f.setVersion(version)
		}
		f.sink.Reached(version)
	}
}
