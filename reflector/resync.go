package reflector

// startResyncs resyncs the sink at each period until stop is called, which
// waits. The first failure goes to faults and ends the resyncs.
func (s *run) startResyncs() (faults <-chan error, stop func()) {
	if s.options.ResyncPeriod == 0 {
		return nil, func() {}
	}
	failed, quit, done := make(chan error, 1), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for s.awaitResync(quit) {
			if s.ShouldResync != nil && !s.ShouldResync() {
				continue
			}
			s.logger.V(4).Info("Forcing resync", "reflector", s.Name())
			if err := s.sink.Resync(); err != nil {
				failed <- err
				return
			}
		}
	}()
	return failed, func() {
		close(quit)
		<-done
	}
}

func (s *run) awaitResync(quit <-chan struct{}) bool {
	period := s.options.Clock.NewTimer(s.options.ResyncPeriod)
	defer period.Stop()
	select {
	case <-period.C():
		return true
	case <-quit:
	case <-s.ctx.Done():
	}
	return false
}
