package reflector

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/fakeserver"
)

func TestEventsReachTheSinkInOrder(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.start()
		r.sink.calls.take()
		r.requests()
		r.put("f", "a")
		r.Delete("", "b")
		r.Advance()
		r.Bookmark()
		r.expect("calls", r.sink.calls.take(),
			"[add f reached 7 flush update a reached 8 flush delete b reached 9 flush bookmark 10 reached 10 flush]")
		r.CloseWatches()
		r.expectRequests("watch@10")
	})
}

func TestVersionFirst(t *testing.T) {
	for first, want := range map[bool]string{false: "[commit 6: add f:6]", true: "[commit 6:6 add f:7]"} {
		bothModes(t, func(r *rig) {
			var seen journal
			r.options.VersionFirst = first
			r.sink.answerWith(func(call string) error {
				if call == "commit 6" || call == "add f" {
					seen.add(call + ":" + r.reflector.LastSyncResourceVersion())
				}
				return nil
			})
			r.start()
			r.put("f")
			r.expect("seen by the sink", seen.take(), want)
			r.expect("afterwards", r.reflector.LastSyncResourceVersion(), "7")
		})
	}
}

// A watch from "0" begins with the existing objects, and to resume from one of those would lose others.
func TestResourceVersionWaitsForTheEndOfUnorderedAdds(t *testing.T) {
	for _, kind := range []watch.EventType{watch.Modified, watch.Deleted, watch.Bookmark} {
		withLists(t, func(r *rig) {
			r.onList = func(context.Context, metav1.ListOptions) (runtime.Object, error) {
				return &corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: "0"}}, nil
			}
			events := r.scripted()
			r.start()
			events <- event(watch.Added, "x", "5")
			events <- event(kind, "x", "8")
			events <- event(watch.Added, "y", "9")
			reached := slices.DeleteFunc(r.sink.calls.take(), func(call string) bool { return !strings.HasPrefix(call, "reached") })
			r.expect("reached", reached, map[bool]string{true: "[reached 8 reached 9]", false: "[reached 5 reached 8 reached 9]"}[compat.DoubtsOrderOfAdds])
		})
	}
}

func TestUnexpectedEventsAreSkipped(t *testing.T) {
	dynamic := func(apiVersion, kind string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": kind}}}
	}
	tables := "add Table add Table"
	if compat.TablesAlwaysRefused {
		tables = "add Table" // only the one that is a custom resource
	}
	objects := []runtime.Object{
		nil, (*corev1.ConfigMap)(nil), &metav1.Status{}, dynamic("meta.k8s.io/v1", "Table"), dynamic("x/v1", "Table"), dynamic("x/v1", "Widget"),
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "typed"}},
	}
	for _, c := range []struct {
		example           any
		description, want string
	}{
		{nil, "<unspecified>", "[" + tables + " add Widget add typed]"},
		{&corev1.ConfigMap{}, "*v1.ConfigMap", "[add typed]"},
		{&unstructured.Unstructured{}, "*unstructured.Unstructured", "[" + tables + " add Widget]"},
		{dynamic("x/v1", "Widget"), "x/v1, Kind=Widget", "[add Widget]"},
	} {
		withLists(t, func(r *rig) {
			events, reflector := r.scripted(), New(r, c.example, r.sink, r.options)
			r.run(reflector.RunWithContext)
			for _, object := range objects {
				events <- watch.Event{Type: watch.Added, Object: object}
			}
			r.expect("adds", slices.DeleteFunc(r.sink.calls.take(), func(call string) bool { return !strings.HasPrefix(call, "add") }), c.want)
			r.expect("description", reflector.TypeDescription(), c.description)
		})
	}
}

func TestWhatFollowsAWatch(t *testing.T) {
	const resumed, later, relisted = "watch@6 1m0s watch@6", "watch@6 1m1s watch@6", "watch@6 1m1s list@6 watch@6"
	refuseNext := func(err error) func(*rig) {
		return func(r *rig) {
			r.FailNext(fakeserver.VerbWatch, err)
			r.CloseWatches()
		}
	}
	failWith := func(err error) func(*rig) { return func(r *rig) { r.FailWatches(err) } }
	const reopened, reopenedThenRelisted = resumed + " 1s watch@6", resumed + " 1s list@6 watch@6"
	for name, c := range map[string]struct {
		end               func(*rig)
		byDefault, resume string
		reported          bool // by default
	}{
		"closed":       {(*rig).CloseWatches, resumed, resumed, false},
		"429 inside":   {failWith(errBusy), later, later, false},
		"410 inside":   {failWith(errExpired), relisted, relisted, false},
		"future":       {failWith(errFuture), relisted, relisted, false},
		"403 inside":   {failWith(errForbidden), relisted, relisted, false},
		"500 inside":   {failWith(errInternal), relisted, later, false},
		"refused":      {refuseNext(fakeserver.ConnectionRefused()), reopened, reopened, false},
		"403":          {refuseNext(errForbidden), reopenedThenRelisted, reopenedThenRelisted, true},
		"503":          {refuseNext(errUnavailable), reopenedThenRelisted, reopened, true},
		"unreachable":  {refuseNext(errDialTimeout), reopenedThenRelisted, reopened, true},
		"broken":       {refuseNext(io.ErrUnexpectedEOF), reopenedThenRelisted, reopened, true},
		"closed empty": {func(r *rig) { r.CloseWatches(); pass(0); r.CloseWatches() }, reopenedThenRelisted, reopened, false},
	} {
		for resume, want := range map[bool]string{false: c.byDefault, true: c.resume} {
			t.Run(fmt.Sprint(name, ", ResumeWatches=", resume), func(t *testing.T) {
				withLists(t, func(r *rig) {
					r.options.ResumeWatches = resume
					r.start()
					pass(time.Minute)
					c.end(r)
					pass(time.Minute)
					r.expectRequests("list@0/500 " + want)
					r.expect("reported", len(r.reported.take()) > 0, c.reported && strings.Contains(want, "list"))
					r.expect("error", r.status().LastError, nil)
				})
			})
		}
	}
}

func TestResumeWatchesGivesUp(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.options.ResumeWatches = true
		r.start()
		r.requests()
		pass(time.Second)
		// However long each lasts, none of these watches gets past the event that fails.
		r.spoil(fakeserver.VerbWatch, func(w *fakeserver.Watch) { time.AfterFunc(20*time.Second, func() { w.Fail(errInternal) }) })
		r.FailWatches(errInternal)
		pass(2 * time.Second)
		r.expect("relists", r.status().Relists, 0)
		pass(3 * time.Minute)
		before, _, _ := strings.Cut(strings.ReplaceAll(r.requests(), "stream", "list"), "list")
		r.expect("watches before the relist", strings.Count(before, "watch"), 5)
		r.expect("relists", r.status().Relists, 1)
	})
}

func TestResumeWatchesCountsAgainAfterProgress(t *testing.T) {
	for name, progress := range map[string]func(*rig){"event": func(r *rig) { r.put("a") }, "clean close": (*rig).CloseWatches} {
		t.Run(name, func(t *testing.T) {
			bothModes(t, func(r *rig) {
				r.options.ResumeWatches = true
				r.start()
				for range 2 * watchResumes {
					pass(time.Minute)
					progress(r)
					pass(time.Second)
					r.FailWatches(errInternal)
					r.expect("the status has the error", apierrors.IsInternalError(r.status().LastError), true)
				}
				r.expect("relists", r.status().Relists, 0)
			})
		})
	}
}

func TestInternalErrorsAreRetriedForTheirDuration(t *testing.T) {
	withLists(t, func(r *rig) {
		r.build().MaxInternalErrorRetryDuration = 30 * time.Second
		r.run(r.reflector.RunWithContext)
		var relists []bool
		for _, seconds := range []time.Duration{20, 20, 70, 20, 20} { // a minute's gap starts a new run
			pass(seconds * time.Second)
			r.FailWatches(errInternal)
			relists = append(relists, r.status().Phase == PhaseBackingOff)
		}
		r.expect("relists", relists, "[false false false false true]")
	})
}

func TestSilentWatchIsReplacedOnlyOnRequest(t *testing.T) {
	for name, c := range map[string]struct {
		options func(*Monitor) Options
		want    string
	}{
		"bare":                 {func(*Monitor) Options { return Options{} }, "a b c d e"},
		"ReportTo":             {func(m *Monitor) Options { return Options{ReportTo: m} }, "a b c d e"},
		"ReplaceSilentWatches": {func(*Monitor) Options { return Options{ReplaceSilentWatches: true} }, "a b c d e f"},
		"Monitor":              {func(m *Monitor) Options { return Options{Monitor: m} }, "a b c d e f"},
	} {
		for _, hangs := range []string{"watch", "request"} {
			t.Run(name+"/"+hangs, func(t *testing.T) {
				inMode(t, false, fakeserver.Config{IgnoreTimeouts: true}, func(r *rig) {
					r.options = c.options(r.monitor)
					if r.scripted(); hangs == "request" {
						r.onWatch = func(ctx context.Context, _ metav1.ListOptions) (watch.Interface, error) {
							r.onWatch = nil
							<-ctx.Done()
							return nil, ctx.Err()
						}
					}
					r.start()
					r.put("f")
					pass(6*time.Minute - time.Second)
					r.expectObjects("a b c d e")
					pass(5*time.Minute + time.Second)
					r.expectObjects(c.want)
					r.expect("lists", strings.Count(r.requests(), "list"), 1)
					r.expect("watched by the monitor", r.status().Phase == PhaseWatching, name == "ReportTo" || name == "Monitor")
				})
			})
		}
	}
}

func TestWatchThatBringsEventsOutlastsItsTimeout(t *testing.T) {
	inMode(t, false, fakeserver.Config{IgnoreTimeouts: true}, func(r *rig) {
		r.start()
		for range 12 {
			pass(5 * time.Minute)
			r.Bookmark()
		}
		r.expectRequests("list@0/500 watch@6")
		pass(11 * time.Minute)
		r.expectRequests("watch@6")
	})
}

func TestFakeWatchersMayStaySilent(t *testing.T) {
	bothModes(t, func(r *rig) {
		var calls journal
		r.onWatch = func(context.Context, metav1.ListOptions) (watch.Interface, error) {
			calls.add("watch")
			return watch.NewRaceFreeFake(), nil
		}
		r.start()
		pass(time.Hour)
		r.expect("calls", calls.take(), "[watch]")
	})
}

func TestWatchTimeoutsAreSpread(t *testing.T) {
	for asked, least := range map[time.Duration]int64{time.Second: 300, time.Hour: 3600} {
		withLists(t, func(r *rig) {
			r.options.MinWatchTimeout = asked
			r.start()
			pass(100 * time.Duration(least) * time.Second)
			var timeouts []int64
			for _, request := range r.Requests()[1:] {
				timeouts = append(timeouts, *request.Options.TimeoutSeconds)
			}
			if low, high := slices.Min(timeouts), slices.Max(timeouts); low < least || high > 2*least || high-low < least/2 {
				r.Errorf("timeouts from %d to %d", low, high)
			}
		})
	}
}

func TestResyncs(t *testing.T) {
	bothModes(t, func(r *rig) {
		asked := 0
		r.options.ResyncPeriod = time.Minute
		r.build().ShouldResync = func() bool { asked++; return asked != 2 }
		r.run(r.reflector.RunWithContext)
		r.sink.calls.take()
		pass(3 * time.Minute)
		r.expect("calls", r.sink.calls.take(), "[resync resync]")
		r.sink.refuse(errRefused, "resync")
		pass(time.Minute)
		r.expect("the status has the error", errors.Is(r.status().LastError, errRefused), true)
		pass(time.Second)
		r.expect("relists", r.status().Relists, 1)
	})
}

// Only a relist starts the resyncs again.
func TestFailedResyncIsNotResumedPast(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.options.ResyncPeriod, r.options.ResumeWatches = time.Minute, true
		r.sink.refuse(errUnavailable, "resync")
		r.run(r.build().RunWithContext)
		pass(90 * time.Second)
		r.expect("relists", r.status().Relists, 1)
	})
}
