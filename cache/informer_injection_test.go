package cache_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/pager"
)

var errInjected = errors.New("injected")

// An injector is a source, a store and a transform. It counts all calls into
// them, and at one of those it fails, cancels, or both.
type injector struct {
	*rig
	store         cache.Store
	at            int32
	fails, cancel bool
	stop          context.CancelFunc

	calls, lateRequests atomic.Int32
	cancelled           atomic.Bool
}

func (j *injector) call() error {
	if j.calls.Add(1) != j.at {
		return nil
	}
	if j.cancel {
		j.stop()
		j.cancelled.Store(true)
	}
	if j.fails {
		return errInjected
	}
	return nil
}

func (j *injector) request() error {
	if j.cancelled.Load() {
		j.lateRequests.Add(1)
	}
	return j.call()
}

// source ignores contexts, so nothing but the code under test can stop its
// watchers. It returns one even along with an error.
func (j *injector) source() cache.ListerWatcher {
	return cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListFunc: func(options metav1.ListOptions) (runtime.Object, error) {
			if err := j.request(); err != nil {
				return nil, err
			}
			return j.List(options)
		},
		WatchFunc: func(options metav1.ListOptions) (watch.Interface, error) {
			injected := j.request()
			w, err := j.Watch(options)
			return w, errors.Join(err, injected)
		},
	}, j.rig)
}

func (j *injector) transform(obj any) (any, error) { return obj, j.call() }

func (j *injector) unlessFailing(write func() error) error {
	if err := j.call(); err != nil {
		return err
	}
	return write()
}

func (j *injector) Add(obj any) error { return j.Update(obj) }
func (j *injector) Update(obj any) error {
	return j.unlessFailing(func() error { return j.store.Update(obj) })
}
func (j *injector) Delete(obj any) error {
	return j.unlessFailing(func() error { return j.store.Delete(obj) })
}
func (j *injector) Resync() error { return j.call() }

func (j *injector) Bookmark(string) error { return j.call() }

func (j *injector) Replace(list []any, version string) error {
	return j.unlessFailing(func() error { return j.store.Replace(list, version) })
}

const injectedResync = 70 * time.Second

var injectionTargets = map[string]func(*injector) (runner, cache.Store){
	"shared informer": func(j *injector) (runner, cache.Store) { return j.shared(cache.PagePolicy{}) },
	"paging informer": func(j *injector) (runner, cache.Store) {
		return j.shared(cache.PagePolicy{Size: 2, PreferStream: true})
	},
	"unshared informer": func(j *injector) (runner, cache.Store) {
		store, controller := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: j.source(), ObjectType: &corev1.ConfigMap{}, Handler: new(recorder), Transform: j.transform, ResyncPeriod: injectedResync,
		})
		return controller, store
	},
	"reflector": func(j *injector) (runner, cache.Store) {
		j.store = cache.NewStore(cache.MetaNamespaceKeyFunc, cache.WithTransformer(j.transform))
		return cache.NewReflector(j.source(), &corev1.ConfigMap{}, j, injectedResync), j.store
	},
}

func (j *injector) shared(policy cache.PagePolicy) (runner, cache.Store) {
	informer := cache.NewSharedIndexInformerWithOptions(j.source(), &corev1.ConfigMap{},
		cache.SharedIndexInformerOptions{PagePolicy: policy, ResyncPeriod: injectedResync})
	j.must(informer.SetTransform(j.transform))
	j.listen(informer, nil, cache.HandlerOptions{})
	return informer, informer.GetStore()
}

// play runs one seeded history. The bubble fails if a goroutine outlives it.
func (j *injector) play(build func(*injector) (runner, cache.Store), seed uint64) {
	random, r := rand.New(rand.NewPCG(seed, 0)), j.rig
	r.set("0", "1", "2")
	what, store := build(j)
	ctx, cancel := context.WithCancel(context.Background())
	j.stop = cancel
	stop := r.startWith(ctx, what)
	for range 12 {
		name := strconv.Itoa(random.IntN(4))
		[]func(){
			func() { r.set(name) },
			func() { r.Delete("", name) },
			r.Bookmark,
			r.CloseWatches,
			func() { r.gap(func() { r.set(name) }) },
		}[random.IntN(5)]()
		advance(10 * time.Second)
	}
	if !j.cancel && j.calls.Load() >= j.at {
		r.gap(func() {})
		advance(time.Minute)
		var want []string
		for _, obj := range r.Objects() {
			want = append(want, label(obj))
		}
		r.expect("after recovery", contents(store), want...)
	}
	stop()
	if open := len(r.Watches()); open > 0 || j.lateRequests.Load() > 0 {
		r.Errorf("%d watchers left, %d requests after cancellation", open, j.lateRequests.Load())
	}
}

// atEveryCall plays a history with each kind of fault at each of its calls.
func atEveryCall(t *testing.T, streams bool, config fakeserver.Config, play func(*injector)) {
	for _, fault := range []struct{ fails, cancel bool }{{true, false}, {false, true}, {true, true}} {
		for at, reached := int32(1), true; reached && !t.Failed(); at++ {
			inMode(t, streams, config, func(r *rig) {
				j := &injector{rig: r, at: at, fails: fault.fails, cancel: fault.cancel}
				play(j)
				if reached = j.calls.Load() >= at; r.Failed() || !reached && at < 4 {
					r.Errorf("with %+v at call %d of %d", fault, at, j.calls.Load())
				}
			})
		}
	}
}

func TestFaultAtEveryCallLeavesNothing(t *testing.T) {
	for name, build := range injectionTargets {
		for seed, streams := range []bool{false, true, false, true} {
			t.Run(fmt.Sprintf("%s/streams=%v/seed=%d", name, streams, seed), func(t *testing.T) {
				atEveryCall(t, streams, fakeserver.Config{}, func(j *injector) { j.play(build, uint64(seed)) })
			})
		}
	}
}

func TestFaultAtEveryCallOfThePagerLeavesNothing(t *testing.T) {
	atEveryCall(t, false, fakeserver.Config{}, func(j *injector) {
		j.set(five...)
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		j.stop = cancel
		var inRequest sync.RWMutex
		p := pager.New(func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
			inRequest.RLock()
			defer inRequest.RUnlock()
			time.Sleep(time.Millisecond)
			return j.source().List(options)
		})
		p.PageSize = 2
		seen := 0
		err := p.EachListItem(ctx, metav1.ListOptions{}, func(runtime.Object) error {
			seen++
			return j.call()
		})
		if !inRequest.TryLock() || err == nil && seen != len(five) {
			j.Errorf("returned %v after %d items, perhaps with a request under way", err, seen)
		}
		synctest.Wait()
	})
}
