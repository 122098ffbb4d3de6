package cache_test

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

var byValue = cache.Indexers{"value": func(obj any) ([]string, error) { return []string{valueOf(obj)}, nil }}

// stamping returns a transform that overwrites each object's value, as new defaults on a server would.
func stamping(value *atomic.Value) cache.TransformFunc {
	return func(obj any) (any, error) {
		obj.(*corev1.ConfigMap).Data["value"] = value.Load().(string)
		return obj, nil
	}
}

func TestRelistTakesNewContentsOfAnOldResourceVersion(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a")
		var stamp atomic.Value
		stamp.Store("old")
		informer := r.informer(cache.SharedIndexInformerOptions{Indexers: byValue})
		r.must(informer.SetTransform(stamping(&stamp)))
		h, _ := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		h.take()
		r.gap(func() { stamp.Store("new") })
		r.expect("store", contents(informer.GetStore()), "a=new")
		r.expect("index", informer.GetIndexer().ListIndexFuncValues("value"), "new")
		r.expect("callbacks", h.take(), "update a=new to a=new")
	})
}

// The edit breaks the contract, but client-go tolerates it. The race detector is the judge.
func TestRelistDoesNotReadCachedObjects(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=kept")
		shared := r.running()
		unshared, controller := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: r, ObjectType: &corev1.ConfigMap{}, Handler: cache.ResourceEventHandlerFuncs{},
		})
		r.start(controller)
		bare := cache.NewStore(cache.MetaNamespaceKeyFunc)
		r.start(cache.NewReflector(r, &corev1.ConfigMap{}, bare, 0))
		stores := []cache.Store{shared.GetStore(), unshared, bare}
		for _, store := range stores {
			cached := store.List()[0].(*corev1.ConfigMap)
			time.AfterFunc(time.Millisecond, func() { cached.Data["value"] = "edited" })
		}
		r.gap(func() {})
		for _, store := range stores {
			r.expect("store", contents(store), "a=kept")
		}
	})
}

// A list of two pages, whose second waits.
type halfList struct {
	cache.ListerWatcher
	first  atomic.Pointer[[]corev1.ConfigMap]
	second chan error
}

func (l *halfList) IsWatchListSemanticsUnSupported() bool { return true }

func (l *halfList) List(options metav1.ListOptions) (runtime.Object, error) {
	if options.Continue != "" {
		return &corev1.ConfigMapList{}, <-l.second
	}
	return (&corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: "1", Continue: "more"}, Items: *l.first.Load()}).DeepCopy(), nil
}

func revision(name, value, resourceVersion string, uid types.UID) corev1.ConfigMap {
	object := named(name, value, resourceVersion)
	object.UID = uid
	return *object
}

func TestOnlyUnchangedObjectsAreExchangedBeforeTheListEnds(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		source := &halfList{ListerWatcher: r, second: make(chan error, 1)}
		source.first.Store(&[]corev1.ConfigMap{
			revision("same", "old", "1", "u"), revision("updated", "old", "1", "u"), revision("recreated", "old", "1", "u"),
			revision("unversioned", "old", "", "u"), revision("gone", "old", "1", "u"),
		})
		informer := cache.NewSharedIndexInformer(source, &corev1.ConfigMap{}, 0, byValue)
		h, _ := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		source.second <- nil
		h.take()

		source.first.Store(&[]corev1.ConfigMap{
			revision("same", "new", "1", "u"), revision("updated", "new", "2", "u"), revision("recreated", "new", "1", "v"),
			revision("unversioned", "new", "", "u"), revision("added", "new", "1", "u"),
		})
		r.must(cache.ForceRelist(informer))
		for _, outcome := range []error{errors.New("the page is lost"), nil} {
			advance(time.Minute)
			r.expect("during the list", contents(informer.GetStore()), "gone=old", "recreated=old", "same=new", "unversioned=old", "updated=old")
			r.expect("index", informer.GetIndexer().ListIndexFuncValues("value"), "old")
			r.expect("callbacks", h.take())
			source.second <- outcome
		}
		r.expect("callbacks", h.take(), "delete tombstone gone of gone=old", "update same=new to same=new", "update updated=old to updated=new",
			"update recreated=old to recreated=new", "update unversioned=old to unversioned=new", "add added=new")
	})
}

func TestRelistDoesNotHoldTwoCopies(t *testing.T) {
	const objects, size = 200, 32 << 10
	for name, build := range map[string]func(*rig, cache.TransformFunc) runner{
		"informer": func(r *rig, transform cache.TransformFunc) runner {
			informer := r.informer(cache.SharedIndexInformerOptions{})
			r.must(informer.SetTransform(transform))
			return informer
		},
		"reflector": func(r *rig, transform cache.TransformFunc) runner {
			return cache.NewReflector(r, &corev1.ConfigMap{}, cache.NewStore(cache.MetaNamespaceKeyFunc, cache.WithTransformer(transform)), 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			bothModes(t, func(r *rig) {
				for i := range objects {
					r.set(strconv.Itoa(i))
				}
				var seen, peak atomic.Int64
				r.startWith(context.Background(), build(r, func(obj any) (any, error) {
					if seen.Add(1) == 2*objects {
						peak.Store(liveHeap())
					}
					obj.(*corev1.ConfigMap).BinaryData = map[string][]byte{"": make([]byte, size)}
					return obj, nil
				}))
				steady := liveHeap()
				r.gap(func() {})
				synctest.Wait()
				if growth := peak.Load() - steady; peak.Load() == 0 || growth > objects*size/10 {
					r.Errorf("the heap grew by %d bytes in a relist of %d", growth, objects*size)
				}
			})
		})
	}
}

func TestRelistTakesAnObjectThatHasLostItsMetadata(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a")
		var stripped atomic.Bool
		informer := r.informer(cache.SharedIndexInformerOptions{})
		r.must(informer.SetTransform(func(obj any) (any, error) {
			if stripped.Load() {
				return cache.ExplicitKey("a"), nil
			}
			return obj, nil
		}))
		r.start(informer)
		r.gap(func() { stripped.Store(true) })
		if got := informer.GetStore().List(); len(got) != 1 || got[0] != cache.ExplicitKey("a") {
			r.Errorf("the store has %v", got)
		}
	})
}
