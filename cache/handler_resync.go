package cache

import (
	"time"

	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
)

const shortestResyncPeriod = time.Second

// A resyncSchedule says when one handler is due a resync.
type resyncSchedule struct {
	wanted time.Duration
	period time.Duration // what the informer can give; zero means never
	due    time.Time
}

// fit sets the period for an informer that looks at its handlers every check.
func (r *resyncSchedule) fit(logger klog.Logger, check time.Duration) {
	r.period = r.wanted
	if r.wanted != 0 && check == 0 {
		r.period = 0
		logger.Info("Warning: the specified resyncPeriod is invalid because this shared informer doesn't support resyncing", "desired", r.wanted)
	} else if r.wanted != 0 && r.wanted < check {
		r.period = check
		logger.Info("Warning: the specified resyncPeriod is being increased to the minimum resyncCheckPeriod", "desired", r.wanted, "resyncCheckPeriod", check)
	}
}

// scheduleResyncs returns the schedule for a new handler. Before Run, that may
// make the informer look more often. It needs s.mu.
func (s *sharedIndexInformer) scheduleResyncs(logger klog.Logger, asked *time.Duration) resyncSchedule {
	wanted := ptr.Deref(asked, s.options.ResyncPeriod)
	if 0 < wanted && wanted < shortestResyncPeriod {
		logger.Info("Warning: resync period is too small. Changing it to the minimum allowed value",
			"resyncPeriod", wanted, "minimumResyncPeriod", shortestResyncPeriod)
		wanted = shortestResyncPeriod
	}
	switch {
	case wanted <= 0 || wanted >= s.checkPeriod:
	case s.started:
		logger.Info("Warning: resync period is smaller than resync check period and the informer has already started. Changing it to the resync check period",
			"resyncPeriod", wanted, "resyncCheckPeriod", s.checkPeriod)
		wanted = s.checkPeriod
	default:
		s.checkPeriod = wanted
		for r := range s.eachRegistration {
			r.resync.fit(logger, wanted)
		}
	}
	schedule := resyncSchedule{wanted: wanted}
	if schedule.fit(logger, s.checkPeriod); schedule.period != 0 {
		schedule.due = time.Now().Add(schedule.period)
	}
	return schedule
}

// chooseResyncing picks the handlers for the coming resync, and reports whether
// there are any. Until the next choice, only they get the updates that count as one.
func (s *sharedIndexInformer) chooseResyncing() (some bool) {
	w := s.store.lock()
	defer w.unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	for r := range s.eachRegistration {
		due := r.resync.period != 0 && !now.Before(r.resync.due)
		if due {
			r.resync.due, some = now.Add(r.resync.period), true
		} else {
			s.someNotSyncing.Store(true)
		}
		r.subscription.SetSyncing(due)
	}
	return some
}
