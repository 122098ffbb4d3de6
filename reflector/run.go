package reflector

import (
	"context"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
)

// slowList is the duration above which a list is traced.
const slowList = 10 * time.Second

// A run is the state of one call of Run or ListAndWatch. Only that call's goroutine writes to it.
type run struct {
	*Reflector
	ctx     context.Context
	logger  klog.Logger
	monitor *Monitor
	stopped func() // from Options.OnRun, or nil

	// callCtx is for the ListerWatcher. Like ctx, it outlives a request that ends in the ordinary
	// way, since a ListerWatcher may tie more than that request to it.
	callCtx     context.Context
	cancelCalls context.CancelFunc

	storeErrors    *storeErrors // of the last list and the events since
	listsForStream bool         // the list under way takes the place of a stream
}

func (r *Reflector) newRun(ctx context.Context) *run {
	s := &run{Reflector: r, ctx: ctx, logger: klog.FromContext(ctx), monitor: r.options.ReportTo}
	s.renewCallContext()
	if r.options.OnRun != nil {
		s.stopped = r.options.OnRun(r)
	}
	return s
}

// renewCallContext replaces callCtx. Unless silent watches are replaced it is ctx itself, as in
// client-go, and does not end when ListAndWatch returns.
func (s *run) renewCallContext() {
	s.callCtx, s.cancelCalls = s.ctx, func() {}
	if s.options.ReplaceSilentWatches {
		s.callCtx, s.cancelCalls = context.WithCancel(s.ctx)
	}
}

func (s *run) close() {
	s.cancelCalls()
	s.monitor.enter(PhaseStopped, ListProgress{})
	if s.stopped != nil {
		s.stopped()
	}
}

// listAndWatchOrReport is listAndWatch for Run, which has no caller to give errors to.
func (s *run) listAndWatchOrReport() error {
	defer utilruntime.HandleCrashWithContext(s.ctx)
	err := s.listAndWatch()
	switch {
	case err == nil || interrupted(err):
	case s.listsForStream && (isServerAway(err) || isUnreachable(err) || isAborted(err)):
		// client-go would still be streaming, and some error handlers end the process.
		s.logger.Info("Warning: the list in place of a streaming list failed", s.fields("err", err)...)
	default:
		s.options.OnError(s.ctx, s.Reflector, err)
	}
	return err
}

// listAndWatch gives the sink a whole list and then watches for as long as it can.
func (s *run) listAndWatch() (err error) {
	fields := []any{"type", s.TypeDescription(), "reflector", s.Name()}
	s.logger.V(3).Info("Listing and watching", fields...)
	var stream *openWatch
	if s.listsForStream = s.now().Before(s.planNow().noStreamsUntil); s.mayStream && !s.listsForStream {
		if stream, err = s.stream(); interrupted(err) {
			return err
		} else if err != nil {
			s.logger.V(4).Info("Data couldn't be fetched in watchlist mode. Falling back to regular list. "+
				"This is expected if watchlist is not supported or disabled in kube-apiserver.", "err", err)
			s.listsForStream = upstreamKeepsStreaming(err)
		}
	}
	if stream == nil {
		if err := s.list(); err != nil {
			s.monitor.failed(err)
			return err
		}
	}
	s.listsForStream = false
	s.logger.V(2).Info("Caches populated", fields...)
	return s.watch(stream)
}

// A listKind says how a complete list came about.
type listKind int

const (
	listed    listKind = iota
	listedOld          // at exactly the last resourceVersion, so it says nothing of the present
	streamed
)

// commit hands a complete list to the sink.
func (s *run) commit(list List, kind listKind, resourceVersion string, skipped *storeErrors) error {
	s.updatePlan(func(p *plan) { p.listComplete(kind == streamed) })
	s.storeErrors = skipped
	// Whoever sees the new contents should not see the status of the old ones.
	committed, finish := false, s.monitor.committing(skipped, s.now(), kind != listedOld)
	defer func() { finish(committed) }()
	if s.options.VersionFirst {
		s.setResourceVersion(resourceVersion)
	}
	err := list.Commit(resourceVersion)
	if committed = err == nil; committed {
		s.updatePlan(func(p *plan) { p.resourceVersion, p.forced = resourceVersion, false })
	}
	return err
}

// beforeList waits until a list or stream may begin, and makes it answer a waiting ForceRelist.
func (s *run) beforeList() error {
	err := s.awaitNamedDelay()
	select {
	case <-s.monitor.relist:
		s.updatePlan(func(p *plan) { p.forced = true })
	default:
	}
	return err
}

// relistAsked follows the receipt of a request from monitor.relist. It puts the request back, so
// that later ones merge with it until the list begins.
func (s *run) relistAsked() error {
	s.monitor.ForceRelist()
	return errRelist
}

func (s *run) awaitNamedDelay() error {
	if left := time.Until(s.planNow().notBefore); left > 0 {
		return s.sleep(clock.RealClock{}, left)
	}
	return nil
}

func (s *run) backOff(on clock.Clock) error {
	if s.ctx.Err() != nil {
		return errStopped
	}
	var d time.Duration
	now := s.now()
	s.updatePlan(func(p *plan) { d = p.backoff.next(now) })
	return s.sleep(on, d)
}

// sleep returns errStopped if the context cuts it short. ForceRelist does not, or an error handler
// that calls it would retry without a pause.
func (s *run) sleep(on clock.Clock, d time.Duration) error {
	s.monitor.enter(PhaseBackingOff, ListProgress{})
	select {
	case <-on.After(d):
		return nil
	case <-s.ctx.Done():
		return errStopped
	}
}
