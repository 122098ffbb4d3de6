package reflector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/reinform/internal/fakeserver"
)

var (
	errExpired  = apierrors.NewResourceExpired("compacted")
	errBusy     = apierrors.NewTooManyRequests("busy", 1)
	errInternal = apierrors.NewInternalError(errors.New("no leader"))
	errFuture   = &apierrors.StatusError{ErrStatus: metav1.Status{
		Code: 504, Reason: metav1.StatusReasonTimeout, Message: "Too large resource version: 9", Details: &metav1.StatusDetails{},
	}}
)

func TestFirstRequestOfAList(t *testing.T) {
	for name, c := range map[string]struct {
		plan            plan
		chosen          int64
		resourceVersion string
		limit           int64
	}{
		"first list":                 {plan{}, 0, "0", 500},
		"relist from the cache":      {plan{resourceVersion: "7"}, 0, "7", 0},
		"relist with no watch cache": {plan{resourceVersion: "7", serverPages: true}, 0, "7", 500},
		"relist with a chosen size":  {plan{resourceVersion: "7"}, 20, "7", 20},
		"resourceVersion refused":    {plan{resourceVersion: "7", unavailable: true}, 0, "", 500},
		"forced":                     {plan{resourceVersion: "7", forced: true}, 0, "", 500},
		"first list under a policy":  {plan{pageSize: 9}, 20, "", 9},
		"relist under a policy":      {plan{resourceVersion: "7", pageSize: 9}, 0, "", 9},
	} {
		if got := c.plan.beginList(c.chosen, false); got.resourceVersion != c.resourceVersion || got.limit != c.limit {
			t.Errorf("%s: %+v, want %q and limit %d", name, got, c.resourceVersion, c.limit)
		}
	}
}

func TestStepsAfterStreams(t *testing.T) {
	var p plan
	var tries streamTries
	for i, line := range []struct {
		err  error
		want step
	}{
		{errStreamCutShort, again},
		{errBusy, againLater}, // does not count
		{errExpired, againLater},
		{fakeserver.ConnectionRefused(), againLater}, // nor does this
		{errFuture, againLater},
		{errStreamCutShort, againLater},
		{errStreamCutShort, moveOn},
	} {
		if got := p.afterStream(&tries, time.Time{}, time.Time{}, line.err); got != line.want {
			t.Errorf("line %d (%v): step %d, want %d", i, line.err, got, line.want)
		}
	}
	for _, err := range []error{errStreamTimedOut, errInternal, errSilent, &VeryShortWatchError{}} {
		if got := new(plan).afterStream(new(streamTries), time.Time{}, time.Time{}, err); got != moveOn {
			t.Errorf("%v: step %d, want a list at once", err, got)
		}
	}
	for range 10 {
		p.afterStream(&tries, time.Time{}, time.Time{}, errStreamTimedOut)
	}
	if p.streamPause != 24*time.Hour {
		t.Errorf("streams are left out for %v", p.streamPause)
	}
}

func TestStepsAfterWatches(t *testing.T) {
	for _, c := range []struct {
		end       watchEnd
		fruitless int // before this one
		want      step
	}{
		{watchEnd{opened: true}, freeWatches - 2, again},
		{watchEnd{opened: true}, freeWatches - 1, againLater},
		{watchEnd{opened: true, advanced: true}, freeWatches, againLater}, // by bookmarks alone
		{watchEnd{opened: true, hadObject: true}, freeWatches, againLater},
		{watchEnd{opened: true, advanced: true, hadObject: true}, freeWatches, again},
		{watchEnd{opened: true, lasted: time.Second}, freeWatches, again},
		{watchEnd{opened: true, lasted: time.Minute, err: errNoAnswer}, freeWatches, againLater},
		{watchEnd{err: errSilent}, freeWatches, again},
		{watchEnd{err: fakeserver.ConnectionRefused()}, 0, againLater},
		{watchEnd{err: errInternal}, 0, moveOn},
		{watchEnd{opened: true, err: errExpired}, 0, moveOn},
		{watchEnd{opened: true, err: errBusy}, 0, againLater},
		{watchEnd{opened: true, err: errInternal}, 0, moveOn},
		{watchEnd{opened: true, err: errInternal, retryInternal: true}, 0, again},
		{watchEnd{opened: true, err: errInternal, retryInternal: true}, freeWatches, againLater},
	} {
		if got := new(plan).afterWatch(&watchTries{fruitless: c.fruitless}, c.end); got != c.want {
			t.Errorf("%+v: step %d", c, got)
		}
	}
}

func TestPageSizeHalvesOnlyForHeavyPages(t *testing.T) {
	for err, want := range map[error]int64{
		errSlow: 50,
		apierrors.NewRequestEntityTooLargeError("big"):         50,
		fmt.Errorf("get: %w", context.DeadlineExceeded):        50,
		errors.New("grpc: received message larger than max()"): 50,
		errFuture: 100, errExpired: 100, errBusy: 100, errStopped: 100,
	} {
		p := plan{policy: PagePolicy{Size: 100, MinSize: 30}, pageSize: 100}
		if p.afterPage(new(listTries), true, err); p.pageSize != want {
			t.Errorf("%v: size %d, want %d", err, p.pageSize, want)
		}
	}
}

func TestPageSizeStaysWithinThePolicy(t *testing.T) {
	p := plan{policy: PagePolicy{Size: 100, MinSize: 30}, pageSize: 100}
	var sizes []int64
	var tries listTries
	for p.afterPage(&tries, true, errSlow) == again {
		sizes = append(sizes, p.pageSize)
	}
	for range 4 {
		p.afterList(&tries, true, nil)
		sizes, tries = append(sizes, p.pageSize), listTries{}
	}
	if fmt.Sprint(sizes) != "[50 30 30 60 100 100]" {
		t.Errorf("sizes: %v", sizes)
	}
	p = plan{policy: PagePolicy{Size: math.MaxInt64}, pageSize: math.MaxInt64}
	if p.afterList(&tries, true, nil); p.pageSize != math.MaxInt64 {
		t.Errorf("the largest size became %d", p.pageSize)
	}
}

func TestBackoffResetsOnlyAfterAWatchWorked(t *testing.T) {
	steps := wait.Backoff{Duration: time.Second, Factor: 2, Steps: 10}
	start := time.Unix(0, 0)
	p := plan{backoff: backoff{initial: steps, current: steps, resetAt: start}}
	for _, line := range []struct {
		watch    watchEnd
		at, want time.Duration
	}{
		{watchEnd{}, 0, time.Second},
		{watchEnd{lasted: healthyWatch}, time.Minute, 2 * time.Second},
		{watchEnd{lasted: healthyWatch - 1}, time.Hour, 4 * time.Second},
		{watchEnd{lasted: time.Minute, err: errNoAnswer}, time.Hour, 8 * time.Second},
		{watchEnd{lasted: healthyWatch}, 2 * time.Hour, time.Second},
		{watchEnd{lasted: healthyWatch}, 2*time.Hour + time.Minute, 2 * time.Second},
		{watchEnd{advanced: true, hadObject: true}, 3 * time.Hour, time.Second},
	} {
		p.afterWatch(new(watchTries), line.watch)
		if got := p.backoff.next(start.Add(line.at)); got != line.want {
			t.Errorf("%+v: waited %v", line, got)
		}
	}
}
