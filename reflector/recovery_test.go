package reflector

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/internal/fakeserver"
)

const fiveStreams = "stream stream 1s stream 2s stream 4s stream"

func TestListInPlaceOfAStreamIsConsistent(t *testing.T) {
	t.Run("cut short", func(t *testing.T) {
		withStreams(t, func(r *rig) {
			r.spoil(fakeserver.VerbStream, cutShort)
			r.start()
			pass(time.Minute)
			r.expectRequests(fiveStreams + " list/500 watch@6")
		})
	})
	for name, stall := range map[string]func(*rig){
		"never ends": func(r *rig) { r.spoil(fakeserver.VerbStream, func(w *fakeserver.Watch) { w.PauseAfter(1) }) },
		"never opens": func(r *rig) {
			r.Intercept(func(ctx context.Context, request fakeserver.Request) error {
				if request.Verb == fakeserver.VerbStream {
					<-ctx.Done()
				}
				return nil
			})
		},
	} {
		for _, ignoreTimeouts := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				inMode(t, true, fakeserver.Config{IgnoreTimeouts: ignoreTimeouts}, func(r *rig) {
					stall(r)
					r.start()
					pass(11*time.Minute + stallWarningInterval)
					if got := strings.Fields(r.requests()); len(got) < 3 || got[2] != "list/500" {
						r.Errorf("requests: %s", got)
					}
				})
			})
		}
	}
}

func TestListAfterARefusedStreamMayComeFromTheCache(t *testing.T) {
	inMode(t, true, fakeserver.Config{NoStreaming: true}, func(r *rig) {
		r.start()
		r.expectRequests("stream list@0/500 watch@6")
		r.expire()
		pass(time.Minute)
		r.expectRequests("stream@7 list@7 watch@7")
	})
}

func TestStreamsThatNeverEndAreTriedAgainRarely(t *testing.T) {
	withStreams(t, func(r *rig) {
		r.spoil(fakeserver.VerbStream, func(w *fakeserver.Watch) {
			w.PauseAfter(1)
			time.AfterFunc(4*time.Minute, w.Close)
		})
		r.start()
		pass(9 * time.Minute)
		r.expectRequests("stream 4m0s stream 4m0s list/500 watch@6")
		streamsInRelistAfter := func(d time.Duration) int {
			pass(d)
			r.requests()
			r.expire()
			pass(5 * time.Minute)
			return strings.Count(r.requests(), "stream")
		}
		var streams []int
		for _, minutes := range []time.Duration{1, 40, 20, 100, 20} {
			streams = append(streams, streamsInRelistAfter(minutes*time.Minute))
		}
		r.expect("streams in each relist", streams, []int{0, 0, 1, 0, 1})
		r.expect("relists", r.status().Relists, 5)

		r.OnWatch(nil)
		r.expect("streams on a mended server", streamsInRelistAfter(4*time.Hour), 1)
		r.spoil(fakeserver.VerbStream, cutShort)
		r.expect("streams after one has worked", streamsInRelistAfter(0), streamAttempts)
	})
}

// A role may allow watches alone, and a collection may be too large for any list.
func TestStreamsAreTriedAgainIfListsFailToo(t *testing.T) {
	withStreams(t, func(r *rig) {
		r.spoil(fakeserver.VerbStream, cutShort)
		r.failAll(errForbidden, fakeserver.VerbList)
		r.start()
		pass(10 * time.Second)
		r.OnWatch(nil)
		pass(2 * time.Minute)
		r.expectRequests(fiveStreams + " list/500 8s list/500 16s list/500 30s stream")
	})
}

// client-go would still be streaming, and tells its handler of none of these.
func TestOutageOfAListInPlaceOfAStreamIsNotReported(t *testing.T) {
	for _, err := range []error{fakeserver.ConnectionRefused(), errBusy, errDialTimeout} {
		withStreams(t, func(r *rig) {
			r.spoil(fakeserver.VerbStream, cutShort)
			r.failAll(err, fakeserver.VerbList)
			r.start()
			pass(10 * time.Minute)
			r.expect("reported", r.reported.take(), "[]")
			r.expect("streams", strings.Count(r.requests(), "stream"), streamAttempts)
			r.expect("the status has the error", errors.Is(r.status().LastError, err), true)
		})
	}
}

func TestResourceVersionRefusedTwiceIsGivenUp(t *testing.T) {
	refusals := map[string]func(*rig){
		"410 in a watch": func(r *rig) { r.spoil(fakeserver.VerbWatch, func(w *fakeserver.Watch) { w.Fail(errExpired) }) },
		"504 in a watch": func(r *rig) { r.spoil(fakeserver.VerbWatch, func(w *fakeserver.Watch) { w.Fail(errFuture) }) },
		"410 to a watch": func(r *rig) { r.failAll(errExpired, fakeserver.VerbWatch) },
	}
	for name, refuse := range refusals {
		for pageSize, want := range map[int64]string{
			0: "list@0/500 watch@6 1s list@6 watch@6 2s list/500 watch@6",
			9: "list@0/9 watch@6 1s list@6/9 watch@6 2s list/9 watch@6",
		} {
			t.Run(name, func(t *testing.T) {
				withLists(t, func(r *rig) {
					refuse(r)
					r.pageSize = pageSize
					r.start()
					pass(5 * time.Second)
					r.expectRequests(want)
				})
			})
		}
	}
}

// After etcd is restored, some servers answer a list at a lost resourceVersion with a plain 500.
func TestListThatFailsAtItsResourceVersionIsGivenUp(t *testing.T) {
	const future = "etcdserver: mvcc: required revision is a future revision"
	for _, c := range []struct {
		pageSize int64
		err      error
		want     string
	}{
		{0, apierrors.NewInternalError(errors.New(future)), "list@7 list watch@7"},
		{9, errInternal, "list@7/9 2s list@7/9 4s list@7/9 8s list/9 watch@7"},
		// These would move an outage's load from the watch cache to etcd, for nothing.
		{0, errInternal, "list@7 2s list@7 4s list@7 8s list@7"},
		{9, errUnavailable, "list@7/9 2s list@7/9 4s list@7/9 8s list@7/9"},
	} {
		withLists(t, func(r *rig) {
			r.pageSize = c.pageSize
			r.start()
			r.requests()
			r.Intercept(func(_ context.Context, request fakeserver.Request) error {
				if request.Verb == fakeserver.VerbList && request.Options.ResourceVersion == "7" {
					return c.err
				}
				return nil
			})
			r.expire()
			pass(20 * time.Second)
			r.expectRequests(c.want)
		})
	}
}

func withDelay(err *apierrors.StatusError, seconds int32) error {
	status := err.ErrStatus
	status.Details = &metav1.StatusDetails{RetryAfterSeconds: seconds}
	return &apierrors.StatusError{ErrStatus: status}
}

func TestDelayNamedInsideAWatchIsHonoured(t *testing.T) {
	for _, c := range []struct {
		verb fakeserver.Verb
		err  error
		want string
	}{
		{fakeserver.VerbWatch, withDelay(errBusy, 20), "list@0/500 watch@6 20s watch@6"},
		{fakeserver.VerbWatch, withDelay(errBusy, 3600), "list@0/500 watch@6 1m0s watch@6"},
		{fakeserver.VerbWatch, withDelay(errUnavailable, 20), "list@0/500 watch@6 20s list@6 watch@6"},
		{fakeserver.VerbWatch, withDelay(errInternal, 20), "list@0/500 watch@6 20s watch@6"},
		{fakeserver.VerbStream, withDelay(errBusy, 20), "stream 20s stream"},
		{fakeserver.VerbStream, withDelay(errUnavailable, 20), "stream 20s list@0/500 watch@6"},
		// This delay is for a resourceVersion that is not asked for again.
		{fakeserver.VerbStream, fakeserver.TooLarge(9, 6), "stream stream"},
	} {
		inMode(t, c.verb == fakeserver.VerbStream, fakeserver.Config{}, func(r *rig) {
			r.spoil(c.verb, func(w *fakeserver.Watch) {
				r.OnWatch(nil)
				w.PauseAfter(0)
				w.Fail(c.err)
			})
			r.build().MaxInternalErrorRetryDuration = time.Hour
			r.run(r.reflector.RunWithContext)
			pass(2 * time.Minute)
			r.expectRequests(c.want)
		})
	}
}

func TestForceRelistWaitsForTheBackoff(t *testing.T) {
	for _, c := range []struct {
		verb   fakeserver.Verb
		policy PagePolicy
		errs   []error
		want   string
	}{
		{fakeserver.VerbList, PagePolicy{}, []error{errUnavailable}, "list@0/500 1s list/500 watch@6"},
		{fakeserver.VerbList, PagePolicy{Size: 3}, []error{nil, errExpired}, "list/3 next/3 1s list/3 next/3 watch@6"},
		{fakeserver.VerbStream, PagePolicy{}, []error{errBusy}, "stream 1s stream"},
		{fakeserver.VerbWatch, PagePolicy{}, []error{errBusy}, "list@0/500 watch@6 1s list/500 watch@6"},
		{fakeserver.VerbWatch, PagePolicy{}, []error{errForbidden}, "list@0/500 watch@6 1s list/500 watch@6"},
	} {
		inMode(t, c.verb == fakeserver.VerbStream, fakeserver.Config{}, func(r *rig) {
			r.options.PagePolicy = c.policy
			r.FailNext(c.verb, c.errs...)
			r.start()
			r.monitor.ForceRelist()
			pass(time.Minute)
			r.expectRequests(c.want)
		})
	}
}

// After ten tries that end in EOF or a timeout, rest returns an empty watcher and no error.
func TestEmptyWatcherIsAFault(t *testing.T) {
	for name, wrap := range map[string]func(watch.Interface) watch.Interface{
		"plain":   func(w watch.Interface) watch.Interface { return w },
		"wrapped": func(w watch.Interface) watch.Interface { return struct{ watch.Interface }{w} },
	} {
		t.Run(name, func(t *testing.T) {
			bothModes(t, func(r *rig) {
				began := time.Now()
				down := func() bool { return time.Since(began) > 0 && time.Since(began) < 10*time.Minute }
				var calls journal
				r.onWatch = func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
					if !down() {
						return r.Server.WatchWithContext(ctx, options)
					}
					calls.add("watch")
					time.Sleep(10 * time.Second)
					return wrap(watch.NewEmptyWatch()), nil
				}
				r.start()
				pass(time.Minute)
				r.CloseWatches()
				for pass(10 * time.Second); down(); pass(time.Second) {
					if status := r.status(); status.LastError == nil || !status.LastContact.Equal(began) {
						r.Fatalf("after %v: %+v", time.Since(began), status)
					}
				}
				if n := len(calls.take()); n > 21 {
					r.Errorf("%d watches in nine minutes", n)
				}
				pass(time.Minute)
				r.expect("error, relists and reports", []any{r.status().LastError, r.status().Relists, r.reported.take()}, "[<nil> 0 []]")
			})
		})
	}
}

func TestEmptyWatchersSayNothingAgainstStreams(t *testing.T) {
	withStreams(t, func(r *rig) {
		began := time.Now()
		r.onWatch = func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if time.Since(began) > 5*time.Minute {
				return r.Server.WatchWithContext(ctx, options)
			}
			time.Sleep(10 * time.Second)
			return watch.NewEmptyWatch(), nil
		}
		r.start()
		pass(11 * time.Second)
		r.expect("contact", r.status().LastContact, time.Time{})
		pass(6 * time.Minute)
		r.expect("first request", strings.Fields(r.requests())[0], "list/500")
		r.expire()
		pass(time.Minute)
		r.expectRequests("stream@7")
	})
}

func TestPageThatFailsInPassingIsAskedForAgain(t *testing.T) {
	for _, err := range []error{errUnavailable, errBusy, errInternal, errSlow, errDialTimeout, fakeserver.ConnectionRefused()} {
		withLists(t, func(r *rig) {
			r.options.PagePolicy = PagePolicy{Size: 2}
			r.FailNext(fakeserver.VerbList, nil, err, err, nil, err)
			r.start()
			r.expect("the status has the error", errors.Is(r.status().LastError, err), true)
			pass(time.Minute)
			// Each page starts from the shortest wait, or a long list would outlast its continue token.
			r.expectRequests("list/2 next/2 1s next/2 2s next/2 next/2 1s next/2 watch@6")
			r.expectObjects("a b c d e")
			r.expect("reported", r.reported.take(), "[]")
		})
	}
}

func TestPageThatKeepsFailingFailsTheList(t *testing.T) {
	for _, c := range []struct {
		errs []error
		want string
	}{
		{[]error{errUnavailable}, "list/3"},
		{[]error{nil, errForbidden}, "list/3 next/3"},
		{append([]error{nil}, slices.Repeat([]error{errUnavailable}, 6)...), "list/3 next/3 1s next/3 2s next/3 4s next/3 8s next/3 16s next/3"},
	} {
		withLists(t, func(r *rig) {
			r.options.PagePolicy = PagePolicy{Size: 3}
			r.FailNext(fakeserver.VerbList, c.errs...)
			r.start()
			pass(time.Minute)
			r.expectRequests(c.want + " 1s list/3 next/3 watch@6")
			r.expect("reports", len(r.reported.take()), 1)
		})
	}
}

func TestDialErrorLeavesThePageSize(t *testing.T) {
	withLists(t, func(r *rig) {
		r.options.PagePolicy = PagePolicy{Size: 8, MinSize: 1}
		r.FailNext(fakeserver.VerbList, errDialTimeout)
		r.start()
		pass(time.Minute)
		r.expectRequests("list/8 1s list/8 watch@6")
	})
}

func TestExpiredContinueTokenRestoresThePageSize(t *testing.T) {
	withLists(t, func(r *rig) {
		r.options.PagePolicy = PagePolicy{Size: 8, MinSize: 1}
		r.FailNext(fakeserver.VerbList, errSlow, errSlow, nil, errExpired)
		r.start()
		pass(time.Minute)
		r.expectRequests("list/8 list/4 list/2 next/2 1s list/8 watch@6")
	})
}
