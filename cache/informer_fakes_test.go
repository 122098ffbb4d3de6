package cache_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

// These are things that users' tests do, and that work with client-go.

func TestEventsCanBeGivenToTheInformerItself(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("listed")
		informer := r.informer(cache.SharedIndexInformerOptions{})
		h, registration := r.listen(informer, nil, cache.HandlerOptions{})
		direct := informer.(cache.ResourceEventHandler)
		direct.OnAdd(named("a", "", "1"), true)
		_, late := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		direct.OnAdd(named("b", "", "1"), true)
		direct.OnUpdate(named("a", "", "1"), named("a", "new", "2"))
		direct.OnDelete(named("a", "new", "3"))
		r.expect("callbacks", h.take(), "add a", "add listed", "add b", "update a to a=new", "delete a=new")
		if r.expect("store", contents(informer.GetStore()), "listed"); !registration.HasSynced() || !late.HasSynced() {
			r.Error("a handler is not synced")
		}
	})
}

func TestOneFakeWatcherServesAfterARefusedStream(t *testing.T) {
	inMode(t, true, fakeserver.Config{}, func(r *rig) {
		shared := watch.NewRaceFreeFake()
		informer := cache.NewSharedInformer(&cache.ListWatch{
			ListFunc: func(metav1.ListOptions) (runtime.Object, error) { return &corev1.ConfigMapList{}, nil },
			WatchFunc: func(options metav1.ListOptions) (watch.Interface, error) {
				if options.SendInitialEvents != nil {
					return shared, errInjected
				}
				return shared, nil
			},
		}, &corev1.ConfigMap{}, 0)
		r.start(informer)
		shared.Add(named("a", "", "1"))
		r.expect("store", contents(informer.GetStore()), "a")
	})
}

func TestStreamedDeleteNeedsNoUID(t *testing.T) {
	inMode(t, true, fakeserver.Config{}, func(r *rig) {
		bare := func(name string) *corev1.ConfigMap {
			return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}
		}
		events := watch.NewFakeWithChanSize(10, false)
		events.Add(named("a", "", "1"))
		events.Add(bare("b"))
		events.Add(named("kept", "", "1"))
		events.Delete(bare("a"))
		events.Delete(named("b", "", "2"))
		events.Action(watch.Bookmark, endOfInitialEvents("2"))
		store := struct{ cache.Store }{cache.NewStore(cache.MetaNamespaceKeyFunc)}
		r.start(cache.NewReflector(&cache.ListWatch{WatchFunc: func(metav1.ListOptions) (watch.Interface, error) { return events, nil }}, nil, store, 0))
		r.expect("store", contents(store), "kept")
	})
}
