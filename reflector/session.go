package reflector

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"example.com/reinform/internal/decode"
)

// slowList is the duration above which a list is traced.
const slowList = 10 * time.Second

// A session is one call of Run or ListAndWatch. It belongs to that goroutine.
type session struct {
	*Reflector
	ctx     context.Context
	logger  klog.Logger
	monitor *Monitor

	// requestCtx is given to the source. Like ctx, it outlives a request that
	// ends in the ordinary way, since a source may tie more than that request to it.
	requestCtx    context.Context
	abortRequests context.CancelFunc

	refused        *refusals
	listsForStream bool   // the list under way takes the place of a stream
	stopped        func() // from OnRun
}

func (r *Reflector) newSession(ctx context.Context) *session {
	s := &session{Reflector: r, ctx: ctx, logger: klog.FromContext(ctx), monitor: r.options.ReportTo, refused: new(refusals)}
	s.renewRequests()
	if r.options.OnRun != nil {
		s.stopped = r.options.OnRun(r)
	}
	return s
}

// renewRequests replaces requestCtx. Only a reflector that replaces silent
// watches ever cancels a request for a reason of its own.
func (s *session) renewRequests() {
	s.requestCtx, s.abortRequests = s.ctx, func() {}
	if s.options.ReplaceSilentWatches {
		s.requestCtx, s.abortRequests = context.WithCancel(s.ctx)
	}
}

func (s *session) close() {
	s.abortRequests()
	s.monitor.enter(PhaseStopped)
	if s.stopped != nil {
		s.stopped()
	}
}

// decorate returns the context for one call of the source.
func (s *session) decorate(ctx context.Context, options metav1.ListOptions) context.Context {
	if ctx = decode.WithReflector(ctx); s.options.RequestContext != nil {
		return s.options.RequestContext(ctx, options)
	}
	return ctx
}

// cycle gives the sink a whole list and then watches for as long as it can.
func (s *session) cycle() (err error) {
	defer func() {
		if err != nil && !interrupted(err) {
			s.monitor.setError(err)
		}
	}()
	fields := []any{"type", s.TypeDescription(), "reflector", s.Name()}
	s.logger.V(3).Info("Listing and watching", fields...)
	var stream *feed
	s.listsForStream = s.now().Before(s.where().noStreamsUntil)
	if s.streams && !s.listsForStream {
		if stream, err = s.stream(); interrupted(err) {
			return err
		} else if err != nil {
			s.logger.V(4).Info("Data couldn't be fetched in watchlist mode. Falling back to regular list. "+
				"This is expected if watchlist is not supported or disabled in kube-apiserver.", "err", err)
			s.listsForStream = upstreamKeepsStreaming(err)
			s.move(func(p *position) { p.streamsFailed(err, s.now()) })
		}
	}
	if stream == nil {
		if err := s.list(); err != nil {
			return err
		}
	}
	s.listsForStream = false
	s.logger.V(2).Info("Caches populated", fields...)
	return s.watch(stream)
}

// commit hands a complete list to the sink.
func (s *session) commit(list List, version string, refused *refusals) error {
	s.move(func(p *position) { p.unavailable, p.forced, p.failedLists = false, false, 0 })
	s.refused = refused
	// Whoever sees the new contents should not see the status of the old ones.
	earlier, taken := s.monitor.listed(refused.latest(), s.now()), false
	defer func() {
		if !taken {
			s.monitor.setCurrentAt(earlier)
		}
	}()
	if s.options.VersionFirst {
		s.setVersion(version)
	}
	if err := list.Commit(version); err != nil {
		return err
	}
	taken = true
	s.setVersion(version)
	s.monitor.committed()
	return nil
}

// answerRelist makes the list that is about to begin answer a waiting ForceRelist.
func (s *session) answerRelist() {
	select {
	case <-s.monitor.relist:
		s.move(func(p *position) { p.forced = true })
	default:
	}
}

// relistAsked follows the receipt of a request from monitor.relist. It puts the
// request back, so that later ones merge with it until the list begins.
func (s *session) relistAsked() error {
	s.monitor.ForceRelist()
	return errRelist
}

// pause waits for the next step of the backoff.
func (s *session) pause(on clock.Clock) error { return s.sleep(on, s.backoff.next(s.now())) }

// awaitServer waits out a delay that the server has named.
func (s *session) awaitServer() error {
	if at := s.notBefore.Load(); at != nil && time.Until(*at) > 0 {
		return s.sleep(clock.RealClock{}, time.Until(*at))
	}
	return nil
}

// sleep returns errStopped if the context cuts it short. ForceRelist does not,
// or an error handler that calls it would retry without a pause.
func (s *session) sleep(on clock.Clock, d time.Duration) error {
	if s.ctx.Err() != nil {
		return errStopped
	}
	s.monitor.enter(PhaseBackingOff)
	select {
	case <-on.After(d):
		return nil
	case <-s.ctx.Done():
		return errStopped
	}
}
