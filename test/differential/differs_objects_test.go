package differential

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/features"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/history"
	"example.com/reinform/test/differential/internal/subject"
)

// The second run is wasted, and corrupts objects if the transform is not idempotent.
func TestDiffersTransformRunsOnce(t *testing.T) {
	onBoth(t, outcomes{upstream: "6 calls for [a b c]", ours: "3 calls for [a b c]"}, func(s *scene) string {
		var calls atomic.Int64
		s.options.Transform = func(obj any) (any, error) { calls.Add(1); return obj, nil }
		cached := keys(s.informer().Indexer())
		return fmt.Sprint(calls.Load(), " calls for ", cached)
	})
}

// A transform that trims objects saves no memory at the peak if it waits for the whole list.
func TestDiffersTransformRunsPageByPage(t *testing.T) {
	onBoth(t, outcomes{upstream: "after pages [3 3 3]", ours: "after pages [1 2 3]"}, func(s *scene) string {
		s.turnOff(features.WatchListClient)
		s.serve(fakeserver.Config{NoWatchCache: true, MaxPage: 1})
		var pages []int
		s.options.Transform = func(obj any) (any, error) {
			pages = append(pages, len(s.server.Requests()))
			return obj, nil
		}
		s.informer()
		return fmt.Sprint("after pages ", pages)
	})
}

// The old copy can be collected at once, so a relist does not double the heap.
func TestDiffersRelistExchangesUnchangedObject(t *testing.T) {
	onBoth(t, outcomes{upstream: "3 updates, 0 of an object to itself", ours: "3 updates, 3 of an object to itself"}, func(s *scene) string {
		h := new(updateCounter)
		store := s.informer(h).Indexer()
		before, _, _ := store.GetByKey("a")
		s.relist()
		if after, _, _ := store.GetByKey("a"); before == after {
			return "the old copy was kept"
		}
		return fmt.Sprintf("%d updates, %d of an object to itself", h.all.Load(), h.toItself.Load())
	})
}

type updateCounter struct{ all, toItself atomic.Int32 }

func (*updateCounter) OnAdd(any, bool) {}
func (*updateCounter) OnDelete(any)    {}

func (c *updateCounter) OnUpdate(old, obj any) {
	if c.all.Add(1); old == obj {
		c.toItself.Add(1)
	}
}

// Upstream queues what it cannot store yet. The store stands still in both.
func TestDiffersBlockedIndexFuncStopsTheWatch(t *testing.T) {
	if subject.Release < 36 {
		t.Skip("upstream stops too, on a mutex, which fake time cannot wait out")
	}
	onBoth(t, outcomes{upstream: "read to the end=true", ours: "read to the end=false"}, func(s *scene) string {
		hold := make(chan struct{})
		defer close(hold)
		s.options.Indexers = subject.Indexers{"slow": func(obj any) ([]string, error) {
			if obj.(*corev1.ConfigMap).Name == "stuck" {
				<-hold
			}
			return nil, nil
		}}
		informer := s.informer()
		s.server.Put("", "stuck", nil)
		pass(time.Second)
		for _, name := range []string{"a", "b", "c"} {
			s.server.Put("", name, nil)
		}
		pass(time.Second)
		return fmt.Sprint("read to the end=", informer.LastSyncResourceVersion() == s.server.ResourceVersion())
	})
}

// Both panic. If the process survives that, the store has the objects, so handlers must hear of them.
func TestDiffersHandlersHearOfAWriteWhoseIndexFailed(t *testing.T) {
	onBoth(t, outcomes{upstream: "stored=true, 0 adds", ours: "stored=true, 1 adds"}, func(s *scene) string {
		s.options.Indexers = subject.Indexers{"picky": func(obj any) ([]string, error) {
			if obj.(*corev1.ConfigMap).Name == "bad" {
				return nil, errors.New("cannot index")
			}
			return nil, nil
		}}
		var adds atomic.Int32
		informer := s.informer(onEvent(func(string, any) { adds.Add(1) }))
		adds.Store(0)
		s.server.Put("", "bad", nil)
		pass(time.Minute)
		_, stored, _ := informer.Indexer().GetByKey("bad")
		return fmt.Sprintf("stored=%t, %d adds", stored, adds.Load())
	})
}

// failOn returns a transform that fails on the named object while failing is set.
func failOn(name string, failing *atomic.Bool) subject.Transform {
	return func(obj any) (any, error) {
		if failing.Load() && obj.(*corev1.ConfigMap).Name == name {
			return nil, errors.New("cannot transform")
		}
		return obj, nil
	}
}

// Half a list is a state that the server never had. Upstream agrees unless AtomicFIFO is off.
func TestDiffersFailedListChangesNothing(t *testing.T) {
	onBoth(t, outcomes{upstream: "[a b]", ours: "[]"}, func(s *scene) string {
		s.turnOff(features.WatchListClient, history.AtomicFIFO)
		var failing atomic.Bool
		failing.Store(true)
		s.options.Transform = failOn("c", &failing)
		return keys(s.informer().Indexer())
	})
}

// No later event mentions a deleted object, so a lost delete leaves it cached until the next relist.
func TestDiffersDeleteSurvivesFailedTransform(t *testing.T) {
	onBoth(t, outcomes{upstream: "cached [a b c], deleted []", ours: "cached [a c], deleted [b@3]"}, func(s *scene) string {
		var failing atomic.Bool
		s.options.Transform = failOn("b", &failing)
		var gone []string
		informer := s.informer(onEvent(func(kind string, obj any) {
			if object := obj.(*corev1.ConfigMap); kind == "delete" {
				gone = append(gone, object.Name+"@"+object.ResourceVersion)
			}
		}))
		failing.Store(true)
		s.server.Delete("", "b")
		synctest.Wait()
		return fmt.Sprintf("cached %s, deleted %v", keys(informer.Indexer()), gone)
	})
}

// forcedLimit is a source that never lets a list go without a limit.
type forcedLimit struct{ subject.Source }

func (f forcedLimit) List(options metav1.ListOptions) (runtime.Object, error) {
	options.Limit = 1
	return f.Source.List(options)
}

// After an expired token upstream asks for everything and believes that it got it, token or not.
func TestDiffersContinueTokenIsNeverWhole(t *testing.T) {
	onBoth(t, outcomes{upstream: "synced=true with [a]", ours: "synced=true with [a b c]"}, func(s *scene) string {
		s.turnOff(features.WatchListClient)
		s.serve(fakeserver.Config{NoWatchCache: true})
		s.server.FailNext(fakeserver.VerbList, nil, fakeserver.Expired(1, 2))
		s.options.Source = forcedLimit{s.server}
		informer := s.informer()
		pass(time.Minute)
		return fmt.Sprintf("synced=%t with %s", informer.HasSynced(), keys(informer.Indexer()))
	})
}

// Objects of several clusters can share a name. Upstream keeps them apart in a list but not in a stream.
func TestDiffersStreamUsesStoreKey(t *testing.T) {
	onBoth(t, outcomes{upstream: "[west/a]", ours: "[east/a west/a]"}, func(s *scene) string {
		s.server = fakeserver.New(fakeserver.Config{})
		s.options.Source = twoClusters{s.server}
		store := s.NewStore(func(obj any) (string, error) {
			object := obj.(*corev1.ConfigMap)
			return object.Labels["cluster"] + "/" + object.Name, nil
		})
		s.run(s.NewReflector(s.options, store))
		return keys(store)
	})
}

// twoClusters streams an object named a from each of two clusters.
type twoClusters struct{ subject.Source }

func (twoClusters) Watch(metav1.ListOptions) (watch.Interface, error) {
	w := watch.NewFakeWithChanSize(3, false)
	for _, cluster := range []string{"east", "west"} {
		w.Add(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "a", ResourceVersion: "1", Labels: map[string]string{"cluster": cluster}}})
	}
	end := map[string]string{metav1.InitialEventsAnnotationKey: "true"}
	w.Action(watch.Bookmark, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "1", Annotations: end}})
	return w, nil
}

// One bad event from a custom source should not end the process.
func TestDiffersMalformedEventIsSkipped(t *testing.T) {
	onBoth(t, outcomes{upstream: "panicked=true, logged=true, cached [a b c]", ours: "panicked=false, logged=true, cached [a b c d]"}, func(s *scene) string {
		store := s.newStore()
		s.run(s.NewReflector(s.options, store))
		s.server.Watches()[0].Send(watch.Event{Type: watch.Added, Object: (*corev1.ConfigMap)(nil)})
		s.server.Put("", "d", nil)
		synctest.Wait()
		// These tests turn ReallyCrash off, so a panic that would end the process is only logged.
		logged := strings.Join(s.log.Take(-1), "\n")
		return fmt.Sprintf("panicked=%t, logged=%t, cached %s", strings.Contains(logged, "Observed a panic"), logged != "", keys(store))
	})
}

// The zero value of SharedIndexInformerOptions should be usable.
func TestDiffersInformerAddsToNilIndexers(t *testing.T) {
	onBoth(t, outcomes{upstream: "panic", ours: "[a b c] <nil>"}, func(s *scene) (outcome string) {
		defer func() {
			if recover() != nil {
				outcome = "panic"
			}
		}()
		informer := s.NewShared(s.options)
		if err := informer.AddIndexers(subject.Indexers{"all": func(any) ([]string, error) { return []string{""}, nil }}); err != nil {
			return err.Error()
		}
		s.run(informer)
		found, err := informer.Indexer().IndexKeys("all", "")
		slices.Sort(found)
		return fmt.Sprint(found, " ", err)
	})
}

const sourcePanicked = "V1: The source panicked"

// Requests run on a goroutine of their own, so the stack of the panic that is passed on no longer
// shows the source. A message at level 1 keeps the first stack.
func TestDiffersSourcePanicIsLoggedWithItsStack(t *testing.T) {
	onBoth(t, outcomes{upstream: "passed on=true, logged first=false", ours: "passed on=true, logged first=true"}, func(s *scene) string {
		s.server.Intercept(func(context.Context, fakeserver.Request) error { panic("boom") })
		s.informer()
		logged := strings.Join(s.log.Take(1), "\n")
		return fmt.Sprintf("passed on=%t, logged first=%t", strings.Contains(logged, "panic=boom"), strings.Contains(logged, sourcePanicked))
	})
}
