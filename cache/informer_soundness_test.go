package cache_test

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/cache"
	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/fakeserver"
)

func TestEveryCallIsSafeFromACallback(t *testing.T) {
	for _, when := range []string{"running", "stopping"} {
		t.Run(when, func(t *testing.T) {
			bothModes(t, func(r *rig) {
				r.set("a")
				informer := r.informer(cache.SharedIndexInformerOptions{ResyncPeriod: time.Second})
				stuck, unstick := r.gate()
				r.listen(informer, stuck, cache.HandlerOptions{})
				_, idle := r.listen(informer, nil, cache.HandlerOptions{})
				proceed, release := r.gate()
				finished := make(chan struct{})
				var self cache.ResourceEventHandlerRegistration
				self, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
					<-proceed
					_, _ = informer.AddEventHandler(new(recorder))
					_, _ = extended(informer).AddContextEventHandlerWithOptions(r.Context(), new(recorder), coalescing)
					_, _ = cache.StatusOf(informer)
					_, _, _ = informer.HasSynced(), informer.IsStopped(), informer.LastSyncResourceVersion()
					_, _ = self.HasSynced(), syncChannelOf(self)
					_, _ = informer.SetTransform(nil), cache.ForceRelist(informer)
					_, _ = informer.AddIndexers(cache.Indexers{"late": cache.MetaNamespaceIndexFunc}), informer.GetStore().Update(obj)
					_, _ = shutDown(informer, idle), informer.RemoveEventHandler(self)
					close(finished)
				}})
				r.must(err)
				ctx, cancel := context.WithCancel(context.Background())
				defer cancel()
				r.startWith(ctx, informer)
				defer unstick()
				if when == "stopping" {
					cancel()
					advance(time.Second)
				}
				release()
				select {
				case <-finished:
				case <-time.After(time.Hour):
					r.Error("the callback never returned")
				}
			})
		})
	}
}

func TestConstructorsStartNothing(t *testing.T) {
	// The bubble fails if a goroutine is left, and its clock moves only for this test's timer.
	inMode(t, true, fakeserver.Config{}, func(r *rig) {
		for _, build := range policyHolders {
			build(r, cache.PagePolicy{Size: 1})
		}
		_, err := extended(r.informer(cache.SharedIndexInformerOptions{ResyncPeriod: time.Second})).
			AddContextEventHandlerWithOptions(context.Background(), new(recorder), coalescing)
		r.must(err)
		if advance(time.Hour); len(r.Requests()) > 0 {
			r.Errorf("requests: %v", r.Requests())
		}
	})
}

func TestWatchThatOnlyReplaysBacksOff(t *testing.T) {
	for _, listVersion := range []string{"", "2"} {
		inMode(t, false, fakeserver.Config{}, func(r *rig) {
			var opened atomic.Int32
			source := listThenWatch(&corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: listVersion}}, func() watch.Interface {
				w := watch.NewFakeWithChanSize(2, false)
				if opened.Add(1) < 1000 {
					w.Add(named("a", "", "1"))
					w.Add(named("b", "", "2"))
					w.Stop()
				}
				return w
			})
			r.start(cache.NewSharedInformer(source, &corev1.ConfigMap{}, 0))
			if advance(time.Minute); opened.Load() > 15 {
				r.Errorf("%d watches in a minute from version %q", opened.Load(), listVersion)
			}
		})
	}
}

func TestOnlyInformersReplaceOnlyRealSilentWatches(t *testing.T) {
	inMode(t, false, fakeserver.Config{IgnoreTimeouts: true}, func(r *rig) {
		watchesIn := func(d time.Duration, what runner) int {
			before := len(r.Requests())
			defer r.start(what)()
			advance(d)
			return len(r.Requests()) - before - 1
		}
		if n := watchesIn(time.Hour, r.informer(cache.SharedIndexInformerOptions{})); n < 6 || n > 11 {
			r.Errorf("an informer opened %d watches in a silent hour", n)
		}
		if n := watchesIn(time.Hour, cache.NewReflector(r, nil, cache.NewStore(cache.MetaNamespaceKeyFunc), 0)); n != 1 {
			r.Errorf("a bare reflector opened %d", n)
		}
		r.Intercept(func(ctx context.Context, request fakeserver.Request) error {
			if request.Verb == fakeserver.VerbWatch {
				<-ctx.Done()
			}
			return ctx.Err()
		})
		if n := watchesIn(time.Hour, r.informer(cache.SharedIndexInformerOptions{})); n < 6 || n > 11 {
			r.Errorf("an informer made %d watch requests that got no answer", n)
		}
		for _, fake := range []watch.Interface{watch.NewFake(), watch.NewRaceFreeFake()} {
			var opened atomic.Int32
			source := listThenWatch(&corev1.ConfigMapList{}, func() watch.Interface { opened.Add(1); return fake })
			if watchesIn(time.Hour, cache.NewSharedInformer(source, nil, 0)); opened.Load() != 1 {
				r.Errorf("a %T was opened %d times", fake, opened.Load())
			}
		}
	})
}

func TestPanickingIndexFunctionFailsTheList(t *testing.T) {
	survivePanics(t)
	bothModes(t, func(r *rig) {
		r.set("a", "b=bad")
		informer := r.informer(cache.SharedIndexInformerOptions{Indexers: cache.Indexers{"picky": func(obj any) ([]string, error) {
			if valueOf(obj) == "bad" {
				panic(errBadValue)
			}
			return nil, nil
		}}})
		r.start(informer)
		if status := r.status(informer); status.Synced || status.LastError == nil {
			r.Errorf("%+v", status)
		}
		r.set("b")
		advance(time.Minute)
		r.expect("store", contents(informer.GetStore()), "a", "b")
	})
}

func TestUnsharedInformerSkipsResyncsWhileBusy(t *testing.T) {
	if !compat.HasAtomicGate {
		t.Skip("a resync waits for the queue's mutex, which fake time cannot wait out")
	}
	bothModes(t, func(r *rig) {
		r.set("a")
		hold, release := r.gate()
		h := &recorder{hold: hold}
		store, controller := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: r, ObjectType: &corev1.ConfigMap{}, Handler: h, ResyncPeriod: time.Second,
		})
		r.start(controller)
		advance(100*time.Second + time.Millisecond)
		release()
		r.expect("callbacks", h.take(), "add a", "update a to a")
		r.expect("store", contents(store), "a")
	})
}

func TestMemoryComesBackAfterABurstAndAMassDelete(t *testing.T) {
	const objects = 20000
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		events := watch.NewFake()
		informer := cache.NewSharedIndexInformer(listThenWatch(&corev1.ConfigMapList{}, func() watch.Interface { return events }),
			&corev1.ConfigMap{}, 0, cache.Indexers{"name": func(obj any) ([]string, error) { return []string{label(obj)}, nil }})
		r.start(informer)
		hold, release := r.gate()
		for _, options := range []cache.HandlerOptions{{}, {}, coalescing} {
			_, err := informer.AddEventHandlerWithOptions(cache.ResourceEventHandlerFuncs{AddFunc: func(any) { <-hold }}, options)
			r.must(err)
		}
		before := liveHeap()
		for _, kind := range []watch.EventType{watch.Added, watch.Deleted} {
			for i := range objects {
				events.Action(kind, named(strconv.Itoa(i), "", "1"))
			}
		}
		synctest.Wait()
		peak := liveHeap() - before
		release()
		synctest.Wait()
		if held := liveHeap() - before; peak < 10<<20 || held > 256<<10 {
			r.Errorf("%d bytes while blocked, %d after", peak, held)
		}
	})
}

// The key function cannot read what the transform returns.
func TestQueueKeysAListBeforeItsTransform(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=small")
		queue := cache.NewDeltaFIFOWithOptions(cache.DeltaFIFOOptions{Transformer: func(obj any) (any, error) { return valueOf(obj), nil }})
		r.start(cache.NewReflector(r, &corev1.ConfigMap{}, queue, 0))
		r.set("a=smaller")
		synctest.Wait()
		queue.Close()
		item, err := queue.Pop(func(any, bool) error { return nil })
		r.must(err)
		if got, want := item.(cache.Deltas), (cache.Deltas{{Type: cache.Sync, Object: "small"}, {Type: cache.Updated, Object: "smaller"}}); !slices.Equal(got, want) {
			r.Errorf("popped %v, want %v", got, want)
		}
	})
}

func TestDeliveryDoesNotWaitForTheNextEventsIndexFunction(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		events := watch.NewFakeWithChanSize(3, false)
		for i, name := range []string{"a", "b", "stuck"} {
			events.Add(named(name, "", strconv.Itoa(i+1)))
		}
		hold, release := r.gate()
		defer release()
		informer := cache.NewSharedIndexInformer(listThenWatch(&corev1.ConfigMapList{}, func() watch.Interface { return events }),
			&corev1.ConfigMap{}, 0, cache.Indexers{"slow": func(obj any) ([]string, error) {
				if label(obj) == "stuck" {
					<-hold
				}
				return nil, nil
			}})
		h, _ := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		r.expect("callbacks", h.take(), "add a", "add b")
	})
}
