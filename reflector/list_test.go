package reflector

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/fakeserver"
)

var errRefused = errors.New("the sink refuses")

func TestListRequestsWithoutAPolicy(t *testing.T) {
	for name, c := range map[string]struct {
		config   fakeserver.Config
		failures []error // of the relist
		want     string
	}{
		"watch cache":    {fakeserver.Config{}, nil, "list@7 watch@7"},
		"no watch cache": {fakeserver.Config{NoWatchCache: true, MaxPage: 3}, nil, "list@7/500 next/500 watch@7"},
		"compacted":      {fakeserver.Config{}, []error{errExpired}, "list@7 list watch@7"},
		"in the future":  {fakeserver.Config{}, []error{fakeserver.TooLarge(7, 2)}, "list@7 list watch@7"},
		"refused again":  {fakeserver.Config{}, []error{errExpired, errExpired}, "list@7 list 2s list/500 watch@7"},
		"token expired":  {fakeserver.Config{NoWatchCache: true, MaxPage: 3}, []error{nil, errExpired}, "list@7/500 next/500 list@7 watch@7"},
		"page fails":     {fakeserver.Config{NoWatchCache: true, MaxPage: 3}, []error{nil, errBusy}, "list@7/500 next/500 2s list@7/500 next/500 watch@7"},
	} {
		t.Run(name, func(t *testing.T) {
			inMode(t, false, c.config, func(r *rig) {
				r.start()
				r.expect("first request", strings.Fields(r.requests())[0], "list@0/500")
				r.FailNext(fakeserver.VerbList, c.failures...)
				r.expire()
				pass(time.Minute)
				r.expectRequests(c.want)
				r.expectObjects("a b c d e")
			})
		})
	}
}

func TestConsistentListInPagesLeavesRelistsToTheWatchCache(t *testing.T) {
	inMode(t, false, fakeserver.Config{MaxPage: 3}, func(r *rig) {
		r.monitor.ForceRelist()
		r.start()
		r.expectRequests("list/500 next/500 watch@6")
		r.expire()
		pass(time.Minute)
		r.expectRequests("list@7 watch@7")
	})
}

func TestSinkGetsPagesAsTheyComeAndCommitsOnce(t *testing.T) {
	withLists(t, func(r *rig) {
		r.options.PagePolicy = PagePolicy{Size: 3}
		r.Intercept(func(_ context.Context, request fakeserver.Request) error {
			if request.Options.Continue != "" {
				r.sink.calls.add("second page")
				status := r.monitor.Status()
				r.expect("between pages", []any{status.Phase, status.List, status.LastContact, status.CurrentAt},
					[]any{PhaseListing, ListProgress{Began: time.Now(), Pages: 1, Objects: 3, Remaining: 2}, time.Now(), time.Time{}})
			}
			return nil
		})
		r.onList = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			page, err := r.Server.ListWithContext(ctx, options)
			if options.Continue != "" {
				page.(*corev1.ConfigMapList).ResourceVersion = "99"
			}
			return page, err
		}
		r.start()
		r.expect("calls", r.sink.calls.take(), "[put a put b put c second page put d put e commit 6]")
	})
}

func TestListThatStartsAgainForgetsItsFirstTry(t *testing.T) {
	for _, expired := range []error{errExpired, apierrors.NewGone("gone")} {
		withLists(t, func(r *rig) {
			r.options.PagePolicy = PagePolicy{Size: 3}
			r.sink.refuse(Skip(errRefused), "put b")
			r.FailNext(fakeserver.VerbList, nil, expired)
			r.start()
			r.sink.answerWith(nil)
			r.Delete("", "a")
			pass(time.Minute)
			r.expectRequests("list/3 next/3 1s list/3 next/3 watch@7")
			r.expectObjects("b c d e")
			r.expect("error and reports", []any{r.status().LastError, r.reported.take()}, "[<nil> []]")
		})
	}
}

func TestListThatCannotBeUsedIsReported(t *testing.T) {
	answer := func(list runtime.Object) func(*rig) {
		return func(r *rig) {
			r.onList = func(context.Context, metav1.ListOptions) (runtime.Object, error) { return list, nil }
		}
	}
	table := new(unstructured.UnstructuredList)
	table.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("Table"))
	for _, c := range []struct {
		spoil func(*rig)
		want  string
	}{
		{func(r *rig) { r.FailNext(fakeserver.VerbList, errForbidden) }, "failed to list *v1.ConfigMap: configmaps is forbidden"},
		{func(r *rig) { r.sink.refuse(errRefused, "put b") }, "unable to sync list result: the sink refuses"},
		{func(r *rig) { r.sink.refuse(errRefused, "commit 6") }, "unable to sync list result: the sink refuses"},
		{func(r *rig) { r.options.PagePolicy.Size = -1 }, "Size is -1"},
		{func(r *rig) { r.options.PagePolicy = PagePolicy{Size: 1, MinSize: -1} }, "MinSize is -1"},
		{func(r *rig) { r.options.PagePolicy, r.streams = PagePolicy{MinSize: 1}, true }, "MinSize is 1"},
		{answer(nil), "returned object must be a list"},
		{answer((*corev1.ConfigMapList)(nil)), "returned object must be a list"},
		{answer(&metav1.Status{}), "unable to understand list result"},
		{answer(table), "unsupported list gvk"},
	} {
		if c.want == "unsupported list gvk" && !compat.TablesAlwaysRefused {
			continue
		}
		withLists(t, func(r *rig) {
			c.spoil(r)
			r.start()
			if reports := r.reported.take(); len(reports) != 1 || !strings.Contains(reports[0], c.want) {
				r.Errorf("reported %q, want %q", reports, c.want)
			}
			status := r.status()
			r.expect(c.want, []any{status.Phase, status.LastError != nil, status.CurrentAt}, []any{PhaseBackingOff, true, time.Time{}})
			r.expect("resourceVersion", r.reflector.LastSyncResourceVersion(), "")
			r.expectObjects("")
		})
	}
}

func TestPolicyChoosesBetweenStreamsAndPages(t *testing.T) {
	for policy, want := range map[PagePolicy]string{
		{}:                            "stream",
		{Size: 3}:                     "list/3 next/3 watch@6",
		{Size: 3, MinSize: 3}:         "list/3 next/3 watch@6",
		{Size: 3, PreferStream: true}: "stream",
	} {
		withStreams(t, func(r *rig) {
			r.options.PagePolicy, r.pageSize = policy, 99
			r.start()
			r.expectRequests(want)
		})
	}
}
