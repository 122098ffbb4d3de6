package reflector

import (
	"time"

	"k8s.io/utils/clock"
)

// RetryWithDeadline limits for how long a run of errors is retried. It is not
// safe for concurrent use.
type RetryWithDeadline interface {
	// After records the outcome of an attempt.
	After(error)
	// ShouldRetry reports whether the present run of errors is still within its limit.
	ShouldRetry() bool
}

// NewRetryWithDeadline allows retries for maxRetryDuration from the first error
// for which isRetryable is true. A gap of minResetPeriod starts a new run.
func NewRetryWithDeadline(maxRetryDuration, minResetPeriod time.Duration, isRetryable func(error) bool, clock clock.Clock) RetryWithDeadline {
	return &errorRun{limit: maxRetryDuration, gap: minResetPeriod, counts: isRetryable, clock: clock}
}

type errorRun struct {
	limit, gap  time.Duration
	counts      func(error) bool
	clock       clock.PassiveClock
	first, last time.Time // zero between runs
}

func (e *errorRun) After(err error) {
	if !e.counts(err) {
		return
	}
	now := e.clock.Now()
	if e.first.IsZero() || now.Sub(e.last) >= e.gap {
		e.first = now
	}
	e.last = now
}

func (e *errorRun) ShouldRetry() bool {
	within := e.limit > 0 && e.clock.Now().Sub(e.first) <= e.limit
	if !within {
		e.first, e.last = time.Time{}, time.Time{}
	}
	return within
}
