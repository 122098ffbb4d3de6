package reflector

import (
	"context"
	"time"

	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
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

	refused *refusals
}

func (r *Reflector) newSession(ctx context.Context) *session {
	s := &session{Reflector: r, ctx: ctx, logger: klog.FromContext(ctx), monitor: r.options.Monitor, refused: new(refusals)}
	s.renewRequests()
	return s
}

// renewRequests replaces requestCtx. Only an informer's reflector ever gives up
// a request for a reason of its own.
func (s *session) renewRequests() {
	s.requestCtx, s.abortRequests = s.ctx, func() {}
	if s.ofInformer {
		s.requestCtx, s.abortRequests = context.WithCancel(s.ctx)
	}
}

func (s *session) close() {
	s.abortRequests()
	s.monitor.enter(PhaseStopped)
}

// cycle gives the sink a whole list and then watches for as long as it can.
func (s *session) cycle() error {
	fields := []any{"type", s.TypeDescription(), "reflector", s.Name()}
	s.logger.V(3).Info("Listing and watching", fields...)
	var stream *feed
	var err error
	if s.streams {
		if stream, err = s.stream(); interrupted(err) {
			return err
		} else if err != nil {
			s.logger.V(4).Info("Data couldn't be fetched in watchlist mode. Falling back to regular list. "+
				"This is expected if watchlist is not supported or disabled in kube-apiserver.", "err", err)
		}
	}
	if stream == nil {
		if err := s.list(); err != nil {
			return err
		}
	}
	s.logger.V(2).Info("Caches populated", fields...)
	return s.watch(stream)
}

// commit hands a complete list to the sink.
func (s *session) commit(list List, version string, refused *refusals) error {
	s.move(func(p *position) { p.unavailable, p.forced = false, false })
	s.refused = refused
	// Whoever sees the new contents should not see the status of the old ones.
	s.monitor.listed(refused.latest())
	if s.options.VersionFirst {
		s.setVersion(version)
	}
	if err := list.Commit(version); err != nil {
		return err
	}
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

// pause waits for the next step of the backoff. It returns errStopped or
// errRelist if either cuts it short.
func (s *session) pause(on clock.Clock) error {
	if s.ctx.Err() != nil {
		return errStopped
	}
	s.monitor.enter(PhaseBackingOff)
	select {
	case <-on.After(s.backoff.next(s.now())):
		return nil
	case <-s.monitor.relist:
		return s.relistAsked()
	case <-s.ctx.Done():
		return errStopped
	}
}
