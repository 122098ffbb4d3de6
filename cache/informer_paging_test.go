package cache_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

var five = []string{"a", "b", "c", "d", "e"}

// policyHolders are all the ways to give a policy. Each returns what to run and its store's keys.
var policyHolders = map[string]func(*rig, cache.PagePolicy) (runner, cache.Store){
	"SharedIndexInformerOptions": func(r *rig, policy cache.PagePolicy) (runner, cache.Store) {
		informer := r.informer(cache.SharedIndexInformerOptions{PagePolicy: policy})
		return informer, informer.GetStore()
	},
	"SetPagePolicy": func(r *rig, policy cache.PagePolicy) (runner, cache.Store) {
		informer := wrapTwice(r.informer(cache.SharedIndexInformerOptions{}))
		r.must(cache.SetPagePolicy(informer, policy))
		return informer, informer.GetStore()
	},
	"InformerOptions": func(r *rig, policy cache.PagePolicy) (runner, cache.Store) {
		store, controller := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: r, ObjectType: &corev1.ConfigMap{}, Handler: new(recorder), PagePolicy: policy,
		})
		return controller, store
	},
	"Config": func(r *rig, policy cache.PagePolicy) (runner, cache.Store) {
		store := cache.NewStore(cache.MetaNamespaceKeyFunc)
		return cache.New(&cache.Config{
			Queue: cache.NewFIFO(cache.MetaNamespaceKeyFunc), ListerWatcher: r, PagePolicy: policy, WatchListPageSize: 99,
			Process: func(obj any, _ bool) error { return store.Add(obj) },
		}), store
	},
	"ReflectorOptions": func(r *rig, policy cache.PagePolicy) (runner, cache.Store) {
		store := cache.NewStore(cache.MetaNamespaceKeyFunc)
		return cache.NewReflectorWithOptions(r, &corev1.ConfigMap{}, store, cache.ReflectorOptions{PagePolicy: policy}), store
	},
}

func TestPolicyPagesEveryListAndRelist(t *testing.T) {
	for name, build := range policyHolders {
		t.Run(name, func(t *testing.T) {
			bothModes(t, func(r *rig) {
				r.set(five...)
				what, store := build(r, cache.PagePolicy{Size: 2})
				r.start(what)
				r.gap(func() { r.set("f") })
				pages := []string{`list 2 from ""`, "next 2", "next 2"}
				r.expect("requests", r.lists(0), slices.Concat(pages, pages)...)
				r.expect("store", contents(store), "a", "b", "c", "d", "e", "f")
			})
		})
	}
}

func TestWatchFollowsTheFirstPage(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set(five...)
		informer := r.informer(cache.SharedIndexInformerOptions{PagePolicy: cache.PagePolicy{Size: 3}})
		h, _ := r.listen(informer, nil, cache.HandlerOptions{})
		r.Intercept(func(_ context.Context, request fakeserver.Request) error {
			if request.Options.Continue != "" {
				if status, _ := cache.StatusOf(informer); status.Objects > 0 || status.Phase != cache.PhaseListing || status.List.Pages != 1 || status.List.Objects != 3 {
					r.Errorf("between pages: %+v", status)
				}
				r.set("a=changed")
			}
			return nil
		})
		r.start(informer)
		r.expect("callbacks", h.take(), "add a", "add b", "add c", "add d", "add e", "update a to a=changed")
	})
}

func TestExpiredTokenRestartsQuietlyAfterABackoff(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set(five...)
		r.FailNext(fakeserver.VerbList, nil, fakeserver.Expired(1, 2))
		informer := r.informer(cache.SharedIndexInformerOptions{PagePolicy: cache.PagePolicy{Size: 3}})
		reports := r.reports(informer)
		r.start(informer)
		if status := r.status(informer); len(r.lists(0)) != 2 || status.Objects > 0 || !apierrors.IsResourceExpired(status.LastError) {
			r.Errorf("before the backoff has passed: %q, %+v", r.lists(0), status)
		}
		advance(time.Minute)
		r.expect("requests", r.lists(0), `list 3 from ""`, "next 3", `list 3 from ""`, "next 3")
		r.expect("store", contents(informer.GetStore()), five...)
		r.expect("reported", reports.take())
	})
}

func TestHeavyPagesHalveTheSize(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set(five...)
		slow, large := apierrors.NewTimeoutError("slow", 0), apierrors.NewRequestEntityTooLargeError("large")
		r.FailNext(fakeserver.VerbList, slow, nil, large, large)
		informer := r.informer(cache.SharedIndexInformerOptions{PagePolicy: cache.PagePolicy{Size: 8, MinSize: 3}})
		reports := r.reports(informer)
		r.start(informer)
		advance(time.Minute)
		r.gap(func() {})
		r.expect("requests", r.lists(0),
			`list 8 from ""`, `list 4 from ""`, "next 4", "next 3", // at MinSize, a failure is a failure
			`list 3 from ""`, "next 3",
			`list 6 from ""`) // a list with no failure lets the size grow again
		r.expect("store", contents(informer.GetStore()), five...)
		if got := reports.take(); len(got) != 1 {
			r.Errorf("reported %q", got)
		}
	})
}

func TestIgnoredLimitIsLoggedOnce(t *testing.T) {
	inMode(t, true, fakeserver.Config{IgnoreLimit: true}, func(r *rig) {
		r.set(five...)
		informer := r.informer(cache.SharedIndexInformerOptions{PagePolicy: cache.PagePolicy{Size: 2}})
		logger, logged := capturingLogger()
		r.startWith(klog.NewContext(context.Background(), logger), informer)
		r.gap(func() {})
		if n := strings.Count(logged(), "ignored the page size"); n != 1 || len(r.lists(0)) != 2 {
			r.Errorf("logged %d times for %q", n, r.lists(0))
		}
		r.expect("store", contents(informer.GetStore()), five...)
	})
}

func TestPreferStream(t *testing.T) {
	for refused, want := range map[bool][]string{
		false: {`stream from ""`},
		true:  {`stream from ""`, `list 3 from ""`, "next 3"},
	} {
		inMode(t, true, fakeserver.Config{NoStreaming: refused}, func(r *rig) {
			r.set(five...)
			informer := r.informer(cache.SharedIndexInformerOptions{PagePolicy: cache.PagePolicy{Size: 3, PreferStream: true}})
			r.start(informer)
			r.expect("requests", r.lists(0), want...)
			r.expect("store", contents(informer.GetStore()), five...)
		})
	}
}

func TestWrongPolicyNamesItsField(t *testing.T) {
	for policy, want := range map[cache.PagePolicy]string{
		{Size: -1}:             ": Size is -1",
		{Size: 5, MinSize: -1}: ": MinSize is -1",
		{Size: 5, MinSize: 6}:  ": MinSize is 6",
		{MinSize: 1}:           ": MinSize is 1",
	} {
		bothModes(t, func(r *rig) {
			informer := r.informer(cache.SharedIndexInformerOptions{PagePolicy: policy})
			if err := cache.SetPagePolicy(informer, policy); err == nil || !strings.Contains(err.Error(), want) {
				r.Errorf("SetPagePolicy(%+v) = %v", policy, err)
			}
			reports := r.reports(informer)
			r.must(cache.ForceRelist(informer))
			r.start(informer)
			if got := reports.take(); len(got) != 1 || !strings.HasPrefix(got[0], "failed to list") || !strings.Contains(got[0], want) || len(r.Requests()) > 0 {
				r.Errorf("%+v: reported %q after %d requests", policy, got, len(r.Requests()))
			}
			if err := cache.SetPagePolicy(informer, cache.PagePolicy{Size: 1}); err == nil {
				r.Error("the policy of a running informer was changed")
			}
		})
	}
}
