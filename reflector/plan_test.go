package reflector

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

var (
	errExpired  = apierrors.NewResourceExpired("compacted")
	errBusy     = apierrors.NewTooManyRequests("busy", 1)
	errInternal = apierrors.NewInternalError(errors.New("no leader"))
	errFuture   = &apierrors.StatusError{ErrStatus: metav1.Status{
		Code: 504, Reason: metav1.StatusReasonTimeout, Message: "Too large resource version: 9", Details: &metav1.StatusDetails{},
	}}
)

func TestListRequest(t *testing.T) {
	for name, c := range map[string]struct {
		at      position
		chosen  int64
		version string
		limit   int64
	}{
		"first list":                 {position{}, 0, "0", 500},
		"relist from the cache":      {position{version: "7"}, 0, "7", 0},
		"relist with no watch cache": {position{version: "7", serverPages: true}, 0, "7", 500},
		"relist with a chosen size":  {position{version: "7"}, 20, "7", 20},
		"version refused":            {position{version: "7", unavailable: true}, 0, "", 500},
		"forced":                     {position{version: "7", forced: true}, 0, "", 500},
		"first list under a policy":  {position{pageSize: 9}, 20, "", 9},
		"relist under a policy":      {position{version: "7", pageSize: 9}, 0, "", 9},
	} {
		if version, limit := c.at.listRequest(c.chosen, false); version != c.version || limit != c.limit {
			t.Errorf("%s: version %q and limit %d, want %q and %d", name, version, limit, c.version, c.limit)
		}
	}
}

func TestStepsAfterStreams(t *testing.T) {
	script := []struct {
		err  error
		want step
	}{
		{errStreamCutShort, again},
		{errBusy, againLater}, // does not count
		{errExpired, againLater},
		{fmt.Errorf("dial: %w", syscall.ECONNREFUSED), againLater}, // nor does this
		{errFuture, againLater},
		{errStreamCutShort, againLater},
		{errStreamCutShort, moveOn},
	}
	var tries streamTries
	for i, line := range script {
		if got := tries.after(line.err, 0); got != line.want {
			t.Errorf("line %d (%v): step %d, want %d", i, line.err, got, line.want)
		}
	}
	for _, err := range []error{errStreamTimedOut, errInternal, errSilent, &VeryShortWatchError{}} {
		if got := new(streamTries).after(err, 0); got != moveOn {
			t.Errorf("%v: step %d, want a list at once", err, got)
		}
	}
}

func TestStepsAfterWatches(t *testing.T) {
	for _, c := range []struct {
		err           error
		retryInternal bool
		fruitless     int
		want          step
	}{
		{nil, false, freeWatches - 1, again},
		{nil, false, freeWatches, againLater},
		{errSilent, false, 0, again},
		{errExpired, false, 0, moveOn},
		{errBusy, false, 0, againLater},
		{errInternal, false, 0, moveOn},
		{errInternal, true, 1, again},
		{errInternal, true, freeWatches, againLater},
	} {
		if got := (&watchTries{fruitless: c.fruitless}).after(c.err, c.retryInternal); got != c.want {
			t.Errorf("%+v: step %d", c, got)
		}
	}
}

func TestPageSizeHalvesOnlyForHeavyPages(t *testing.T) {
	policy := PagePolicy{Size: 100, MinSize: 30}
	for err, want := range map[error]int64{
		apierrors.NewTimeoutError("slow", 0):                   50,
		apierrors.NewRequestEntityTooLargeError("big"):         50,
		fmt.Errorf("get: %w", context.DeadlineExceeded):        50,
		errors.New("grpc: received message larger than max()"): 50,
		errFuture: 100, errExpired: 100, errBusy: 100, errStopped: 100,
	} {
		if got, _ := policy.smallerPage(100, err); got != want {
			t.Errorf("%v: size %d, want %d", err, got, want)
		}
	}
	if size, ok := policy.smallerPage(50, context.DeadlineExceeded); size != 30 || !ok {
		t.Errorf("from 50: %d, %v", size, ok)
	}
	if _, ok := policy.smallerPage(30, context.DeadlineExceeded); ok {
		t.Error("went on at MinSize")
	}
	if a, b := policy.largerPage(30), policy.largerPage(60); a != 60 || b != 100 {
		t.Errorf("grew to %d and %d", a, b)
	}
}

func TestBackoffResetsOnlyAfterTheServerWorked(t *testing.T) {
	steps := wait.Backoff{Duration: time.Second, Factor: 2, Steps: 10}
	start := time.Unix(0, 0)
	b := backoff{initial: steps, current: steps, resetAt: start}
	for _, line := range []struct {
		worked   bool
		at, want time.Duration
	}{
		{false, 0, time.Second},
		{true, time.Minute, 2 * time.Second},
		{false, time.Hour, 4 * time.Second},
		{true, time.Hour, time.Second},
	} {
		if line.worked {
			b.serverWorked()
		}
		if got := b.next(start.Add(line.at)); got != line.want {
			t.Errorf("%+v: waited %v", line, got)
		}
	}
}
