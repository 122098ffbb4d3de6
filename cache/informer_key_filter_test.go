package cache_test

import (
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

// byTenant panics on anything but a ConfigMap, such as a tombstone.
func byTenant(obj any) (string, error) {
	return valueOf(obj) + "|" + obj.(*corev1.ConfigMap).Name, nil
}

func TestKeyFuncHoldsOnEveryPath(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=east", "b=west")
		informer := r.informer(cache.SharedIndexInformerOptions{KeyFunc: byTenant})
		h, _ := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		r.set("c=east", "d=west")
		r.Delete("", "d")
		h.take()
		r.gap(func() { r.Delete("", "b") })
		r.expect("callbacks", h.take(), "delete tombstone west|b of b=west", "update a=east to a=east", "update c=east to c=east")
		store := informer.GetStore()
		r.expect("keys", sorted(store.ListKeys()), "east|a", "east|c")
		r.must(store.Delete(cache.DeletedFinalStateUnknown{Key: "east|a"}))
		if _, exists, err := store.Get(cache.ExplicitKey("east|c")); !exists || err != nil || len(store.ListKeys()) != 1 {
			r.Errorf("Get gave %v, %v with keys %q", exists, err, store.ListKeys())
		}
	})
}

func named(name, value, version string) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: version, UID: types.UID(name + value)},
		Data:       map[string]string{"value": value},
	}
}

func endOfInitialEvents(version string) *corev1.ConfigMap {
	end := named("", "", version)
	end.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
	return end
}

func TestStreamKeepsSameNamesApartAndAppliesItsChanges(t *testing.T) {
	inMode(t, true, fakeserver.Config{}, func(r *rig) {
		hidden := named("same", "south", "5")
		hidden.Labels = map[string]string{"hidden": ""}
		events := watch.NewFakeWithChanSize(10, false)
		for _, tenant := range []string{"east", "west", "north", "south"} {
			events.Add(named("same", tenant, "1"))
		}
		events.Delete(named("same", "north", "4"))
		events.Modify(hidden)
		events.Action(watch.Bookmark, endOfInitialEvents("5"))
		source := &cache.ListWatch{WatchFunc: func(metav1.ListOptions) (watch.Interface, error) { return events, nil }}
		informer := cache.NewSharedIndexInformerWithOptions(source, &corev1.ConfigMap{}, cache.SharedIndexInformerOptions{
			KeyFunc: byTenant, Filter: func(obj any) bool { return obj.(*corev1.ConfigMap).Labels == nil },
		})
		r.start(informer)
		r.expect("keys", sorted(informer.GetStore().ListKeys()), "east|same", "west|same")
	})
}

func TestFilter(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=in", "b=out", "c=in")
		informer := r.informer(cache.SharedIndexInformerOptions{Filter: func(obj any) bool { return valueOf(obj) == "in" }})
		h, _ := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		r.expect("first list", h.take(), "add a=in", "add c=in")
		r.set("b=in", "a=out", "a=out", "d=out")
		r.Delete("", "d")
		r.expect("watch", h.take(), "add b=in", "delete a=in")
		r.expectStoreVersion(informer.GetStore())
		r.gap(func() { r.set("a=in", "b=out") })
		r.expect("relist", h.take(), "delete tombstone b of b=in", "add a=in", "update c=in to c=in")
		r.Delete("", "a")
		r.expect("delete", h.take(), "delete a=in")
	})
}

// The transform makes both the type and the key, so the deleted object has neither.
func TestDeleteIsFoundWhenItsTransformFails(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a", "b")
		informer := r.informer(cache.SharedIndexInformerOptions{KeyFunc: func(obj any) (string, error) { return obj.(*metav1.ObjectMeta).Name, nil }})
		r.must(informer.SetTransform(func(obj any) (any, error) {
			if informer.HasSynced() {
				return nil, errBadValue
			}
			original := obj.(*corev1.ConfigMap)
			return &metav1.ObjectMeta{Name: "small-" + original.Name, UID: original.UID}, nil
		}))
		r.start(informer)
		r.Delete("", "a")
		synctest.Wait()
		r.expect("keys", informer.GetStore().ListKeys(), "small-b")
	})
}

func TestFilterShieldsTheKeyFunc(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=east", "b", "c=west")
		informer := r.informer(cache.SharedIndexInformerOptions{
			Filter: func(obj any) bool { return valueOf(obj) != "" },
			KeyFunc: func(obj any) (string, error) {
				if valueOf(obj) == "" {
					return "", errBadValue
				}
				return byTenant(obj)
			},
		})
		h, _ := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		r.set("d=east", "a", "b", "d")
		r.Delete("", "b")
		r.expect("callbacks", h.take(), "add a=east", "add c=west", "add d=east", "delete a=east", "delete d=east")
		if status := r.status(informer); status.LastError != nil {
			r.Errorf("%+v", status)
		}
		r.expectStoreVersion(informer.GetStore())
	})
}

// As when pods are keyed by their address, and one that has finished keeps an address that is in use again.
func TestARejectedObjectDoesNotRemoveAnotherWithItsKey(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("live=address", "finished=address")
		informer := r.informer(cache.SharedIndexInformerOptions{
			KeyFunc: func(obj any) (string, error) { return valueOf(obj), nil },
			Filter:  func(obj any) bool { return obj.(*corev1.ConfigMap).Name == "live" },
		})
		h, _ := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		r.set("finished=address")
		r.Delete("", "finished")
		r.expect("callbacks", h.take(), "add live=address")
		r.expect("store", contents(informer.GetStore()), "live=address")
	})
}
