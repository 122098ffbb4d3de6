package cache_test

import (
	"flag"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"pgregory.net/rapid"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

var coalescing = cache.HandlerOptions{Coalesce: true}

func TestCoalesceKeepsTheLatestChangeOfEachKey(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("updated", "deleted", "replaced")
		informer := r.running()
		step := make(chan struct{})
		h, registration := r.listen(informer, step, coalescing)
		step <- struct{}{}
		step <- struct{}{}
		h.take() // it is now inside the last of its three initial adds

		r.set("updated=1", "new=1", "updated=2", "deleted=1", "brief", "new=2")
		r.Delete("", "deleted")
		r.Delete("", "brief")
		for range 3 {
			r.Delete("", "replaced")
			r.set("replaced=again")
		}
		if backlog := r.status(informer).Handlers[0].Backlog; backlog != 6 || registration.HasSynced() {
			r.Errorf("backlog %d, synced=%v", backlog, registration.HasSynced())
		}
		close(step)
		r.expect("callbacks", h.take(), "update updated to updated=2", "add new=2", "update deleted to deleted=1", "delete deleted=1", "delete replaced", "add replaced=again")
	})
}

// The delete itself is filtered out, so only the update can tell the handler.
func TestCoalescingHandlerBehindAFilterSeesObjectsLeave(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=running")
		hold, release := r.gate()
		h := &recorder{hold: hold}
		running := func(obj any) bool { return valueOf(obj) == "running" }
		_, err := r.running().AddEventHandlerWithOptions(cache.FilteringResourceEventHandler{FilterFunc: running, Handler: h}, coalescing)
		r.must(err)
		r.expect("callbacks", h.take(), "add a=running")
		r.set("a=done")
		r.Delete("", "a")
		synctest.Wait()
		release()
		r.expect("callbacks", h.take(), "delete a=running")
	})
}

func TestCoalescingHandlerSyncsWhenItsInitialAddsMerge(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		events := watch.NewFake()
		list := &corev1.ConfigMapList{Items: []corev1.ConfigMap{*named("a", "", "1"), *named("twice", "1", "2"), *named("twice", "2", "3"), *named("gone", "", "4")}}
		informer := cache.NewSharedInformer(listThenWatch(list, func() watch.Interface { return events }), &corev1.ConfigMap{}, 0)
		hold, release := r.gate()
		h, registration := r.listen(informer, hold, coalescing)
		r.start(informer)
		events.Delete(named("gone", "", "5"))
		synctest.Wait()
		release()
		if r.expect("callbacks", h.take(), "add a", "add twice=2"); !registration.HasSynced() {
			r.Error("not synced")
		}
	})
}

// A view is the store as one handler knows it. Each callback takes a second.
type view struct {
	mu      sync.Mutex
	objects map[string]string // resourceVersions, as a relist brings new copies
	faults  []string
}

func resourceVersionOf(obj any) string {
	if obj == nil {
		return ""
	}
	return obj.(*corev1.ConfigMap).ResourceVersion
}

func (v *view) change(obj, before, after any) {
	key, _ := cache.DeletionHandlingMetaNamespaceKeyFunc(obj)
	v.mu.Lock()
	if known := v.objects[key]; after == nil && known == "" || after != nil && known != resourceVersionOf(before) {
		v.faults = append(v.faults, fmt.Sprintf("%s: had %v, was told %v to %v", key, known, before, after))
	}
	if v.objects[key] = resourceVersionOf(after); after == nil {
		delete(v.objects, key)
	}
	v.mu.Unlock()
	time.Sleep(time.Second)
}

func (v *view) OnAdd(obj any, _ bool) { v.change(obj, nil, obj) }
func (v *view) OnUpdate(old, obj any) { v.change(obj, old, obj) }
func (v *view) OnDelete(obj any)      { v.change(obj, nil, nil) }

func TestCoalescingViewEndsEqualToTheStore(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(check *rapid.T) {
		streams, resync := rapid.Bool().Draw(check, "streams"), rapid.SampledFrom([]time.Duration{0, 9 * time.Second}).Draw(check, "resync")
		steps := rapid.SliceOfN(rapid.IntRange(0, 39), 20, 80).Draw(check, "steps")
		var faults []string
		inMode(t, streams, fakeserver.Config{}, func(r *rig) { faults = playCoalescing(r, resync, steps) })
		if faults != nil {
			check.Fatal(faults)
		}
	})
}

func playCoalescing(r *rig, resync time.Duration, steps []int) (faults []string) {
	informer := r.informer(cache.SharedIndexInformerOptions{ResyncPeriod: resync})
	views := map[*view]cache.ResourceEventHandlerRegistration{}
	join := func() {
		v := &view{objects: map[string]string{}}
		registration, err := informer.AddEventHandlerWithOptions(v, coalescing)
		r.must(err)
		views[v] = registration
	}
	r.set("0", "1", "2")
	join()
	r.start(informer)
	for _, step := range steps {
		switch name := strconv.Itoa(step % 5); step / 5 {
		case 0, 1, 2:
			r.set(name)
		case 3, 4:
			r.Delete("", name)
		case 5:
			advance(time.Duration(step%5) * time.Second)
		case 6:
			for _, w := range r.Watches() {
				w.PauseAfter(0)
			}
			r.Delete("", name)
			r.must(cache.ForceRelist(informer))
		case 7:
			join()
		}
		synctest.Wait()
		for _, h := range r.status(informer).Handlers {
			if h.Backlog > 3*5 {
				faults = append(faults, fmt.Sprint("a backlog of ", h.Backlog, " for 5 keys"))
			}
		}
	}
	advance(time.Minute)
	stored := map[string]string{}
	for _, obj := range informer.GetStore().List() {
		stored[obj.(*corev1.ConfigMap).Name] = resourceVersionOf(obj)
	}
	for v, registration := range views {
		v.mu.Lock()
		if faults = append(faults, v.faults...); !maps.Equal(v.objects, stored) || !registration.HasSynced() {
			faults = append(faults, fmt.Sprintf("synced=%v with %v, and the store has %v", registration.HasSynced(), v.objects, stored))
		}
		v.mu.Unlock()
	}
	return faults
}

func TestHeapIsFlatBehindABlockedCoalescingHandler(t *testing.T) {
	const objects, updates = 1000, 1_000_000
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		events := watch.NewFakeWithChanSize(100, false)
		informer := cache.NewSharedInformer(listThenWatch(&corev1.ConfigMapList{}, func() watch.Interface { return events }), &corev1.ConfigMap{}, 0)
		r.start(informer)
		hold, release := r.gate()
		h, _ := r.listen(informer, hold, coalescing)
		send := func(from, to int) int64 {
			for i := from; i < to; i++ {
				object := new(corev1.ConfigMap)
				object.Name, object.ResourceVersion = strconv.Itoa(i%objects), strconv.Itoa(i+1)
				events.Modify(object)
			}
			synctest.Wait()
			return liveHeap()
		}
		early := send(0, 2*objects)
		growth := send(2*objects, 2*objects+updates) - early
		r.Logf("the heap grew by %d bytes over %d updates", growth, updates)
		release()
		if calls := len(h.take()); growth > 256<<10 || calls > objects+1 {
			r.Errorf("the heap grew by %d bytes, and %d callbacks were waiting", growth, calls)
		}
	})
}
