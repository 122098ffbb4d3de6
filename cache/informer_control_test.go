package cache_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	featurestesting "k8s.io/client-go/features/testing"

	"example.com/reinform/cache"
	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/fakeserver"
)

func TestWaitForResourceVersion(t *testing.T) {
	for _, atomic := range []bool{true, false} {
		t.Run(fmt.Sprint("AtomicFIFO=", atomic), func(t *testing.T) {
			if compat.HasAtomicGate {
				featurestesting.SetFeatureDuringTest(t, compat.AtomicGate, atomic)
			} else if atomic {
				t.Skip("this release has no such gate")
			}
			bothModes(t, waitsForVersions)
		})
	}
}

func waitsForVersions(r *rig) {
	informer := r.informer(cache.SharedIndexInformerOptions{})
	// waitsFor shows that the wait outlasts everything before release, and no more.
	waitsFor := func(version string, release func()) {
		r.Helper()
		result := make(chan error, 1)
		go func() { result <- cache.WaitForResourceVersion(r.Context(), wrapTwice(informer), version) }()
		if advance(time.Second); len(result) > 0 {
			r.Fatalf("the wait for %s ended early: %v", version, <-result)
		}
		release()
		r.must(<-result)
	}
	waitsFor(r.set("a", "b", "c", "d", "e", "f", "g", "h"), func() { r.start(informer) })

	w := r.Watches()[0]
	w.PauseAfter(0)
	waitsFor(r.set("a=mine"), w.Resume) // "10" is after "9"
	if obj, _, _ := informer.GetStore().GetByKey("a"); valueOf(obj) != "mine" {
		r.Errorf("read %s", label(obj))
	}
	r.Advance()
	waitsFor(r.ResourceVersion(), r.Bookmark)
	r.must(cache.WaitForResourceVersion(r.Context(), informer, "3"))

	ctx, cancel := context.WithTimeout(r.Context(), time.Second)
	defer cancel()
	if err := cache.WaitForResourceVersion(ctx, informer, "99"); !errors.Is(err, context.DeadlineExceeded) {
		r.Errorf("a version in the future gave %v", err)
	}
	for _, version := range []string{"", "0", "07", "abc", "-1"} {
		if err := cache.WaitForResourceVersion(r.Context(), informer, version); err == nil || !strings.Contains(err.Error(), "not well formed") {
			r.Errorf("version %q gave %v", version, err)
		}
	}
}

// listThenWatch is a source that does not stream.
func listThenWatch(list *corev1.ConfigMapList, open func() watch.Interface) cache.ListerWatcher {
	return cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListFunc:  func(metav1.ListOptions) (runtime.Object, error) { return list, nil },
		WatchFunc: func(metav1.ListOptions) (watch.Interface, error) { return open(), nil },
	}, new(rig))
}

func quietWatch() watch.Interface { return watch.NewFake() }

func TestWaitForResourceVersionRefusesASourceWithoutVersions(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		informer := cache.NewSharedInformer(listThenWatch(&corev1.ConfigMapList{}, quietWatch), &corev1.ConfigMap{}, 0)
		r.start(informer)
		if err := cache.WaitForResourceVersion(r.Context(), informer, "1"); err == nil || !strings.Contains(err.Error(), "cannot be compared") {
			r.Errorf("got %v", err)
		}
	})
}

func (r *rig) consistentList() string {
	if r.streams {
		return `stream from ""`
	}
	return `list 500 from ""`
}

func TestForceRelistStartsAtOnceAndIsConsistent(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a", "b")
		informer := r.informer(cache.SharedIndexInformerOptions{})
		reports := r.reports(informer)
		h, _ := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		h.take()
		r.Watches()[0].PauseAfter(0)
		r.Delete("", "b")
		r.must(cache.ForceRelist(wrapTwice(informer)))
		r.expect("requests", r.lists(1), r.consistentList())
		r.expect("callbacks", h.take(), "delete tombstone b of b", "update a to a")
		r.expect("reported", reports.take())
		if status := r.status(informer); status.Relists != 1 || len(r.Watches()) != 1 {
			r.Errorf("%d open watches, %+v", len(r.Watches()), status)
		}
	})
}

func TestForceRelistCallsMerge(t *testing.T) {
	bothModes(t, func(r *rig) {
		informer := r.running()
		hold, release := r.gate()
		r.Intercept(func(context.Context, fakeserver.Request) error { <-hold; return nil })
		for range 10 {
			r.must(cache.ForceRelist(informer))
			synctest.Wait()
		}
		release()
		advance(time.Minute)
		// The first list began before the other nine calls, so it cannot answer them.
		r.expect("requests", r.lists(1), r.consistentList(), r.consistentList())
	})
}

func TestForceRelistCutsWaitsShort(t *testing.T) {
	for name, stall := range map[string]func(r *rig){
		"hung watch request": func(r *rig) {
			r.Intercept(func(ctx context.Context, _ fakeserver.Request) error { <-ctx.Done(); return ctx.Err() })
			r.CloseWatches()
		},
		"waiting events": func(r *rig) {
			for range 200 {
				r.set("a=slow")
			}
			advance(time.Second / 2)
		},
	} {
		t.Run(name, func(t *testing.T) {
			bothModes(t, func(r *rig) {
				informer := r.informer(cache.SharedIndexInformerOptions{})
				r.must(informer.SetTransform(func(obj any) (any, error) { time.Sleep(time.Second); return obj, nil }))
				r.start(informer)
				advance(time.Minute)
				stall(r)
				before := len(r.lists(0))
				r.Intercept(nil)
				r.must(cache.ForceRelist(informer))
				advance(3 * time.Second / 4)
				r.expect("requests", r.lists(before), r.consistentList())
			})
		})
	}
}
