package reflector

import (
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clocktesting "k8s.io/utils/clock/testing"
)

func TestRetryWithDeadline(t *testing.T) {
	clock := clocktesting.NewFakeClock(time.Unix(0, 0))
	retry := NewRetryWithDeadline(10*time.Second, time.Minute, apierrors.IsInternalError, clock)
	for _, line := range []struct {
		why   string
		after time.Duration
		err   error
		want  bool
	}{
		{"another error starts no run", 0, errBusy, false},
		{"a run starts", 9 * time.Second, errInternal, true},
		{"it reaches its limit", 10 * time.Second, errInternal, true},
		{"it passes its limit", time.Second, errInternal, false},
		{"the next run starts at once", time.Second, errInternal, true},
		{"a gap starts another", time.Minute, errInternal, true},
	} {
		clock.Step(line.after)
		if retry.After(line.err); retry.ShouldRetry() != line.want {
			t.Errorf("%s: ShouldRetry is %t", line.why, !line.want)
		}
	}
	never := NewRetryWithDeadline(0, time.Minute, apierrors.IsInternalError, clock)
	if never.After(errInternal); never.ShouldRetry() {
		t.Error("retried with no duration")
	}
}
