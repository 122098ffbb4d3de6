package cache_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

// tenantsOf takes each capital letter in an object's value for one of its tenants.
func tenantsOf(obj any) (tenants []string, err error) {
	for _, letter := range valueOf(obj) {
		if 'A' <= letter && letter <= 'Z' {
			tenants = append(tenants, string(letter))
		}
	}
	return tenants, nil
}

func tenantIndex() cache.SharedIndexInformerOptions {
	return cache.SharedIndexInformerOptions{Indexers: cache.Indexers{"tenant": tenantsOf}}
}

func forTenant(tenant string) cache.HandlerOptions {
	return cache.HandlerOptions{Scope: cache.Scope{Index: "tenant", Value: tenant}}
}

func (r *rig) runningWithTenants() cache.SharedIndexInformer {
	informer := r.informer(tenantIndex())
	r.start(informer)
	return informer
}

func TestObjectsEnterAndLeaveAScope(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("mine=A", "theirs=B", "shared=ABA", "nobody's")
		informer := r.informer(tenantIndex())
		early, registration := r.listen(informer, nil, forTenant("A"))
		r.start(informer)
		late, _ := r.listen(informer, nil, forTenant("A"))
		r.set("mine=A1", "theirs=B1", "theirs=A2", "shared=B")
		r.Delete("", "shared")
		r.Delete("", "mine")
		synctest.Wait()
		r.gap(func() { r.Delete("", "theirs"); r.set("new=A", "other=B") })
		for _, h := range []*recorder{early, late} {
			calls := h.take()
			r.expect("initial adds", sorted(calls[:2]), "add mine=A", "add shared=ABA")
			r.expect("changes", calls[2:], "update mine=A to mine=A1", "add theirs=A2", "delete shared=ABA", "delete mine=A1",
				"delete tombstone theirs of theirs=A2", "add new=A")
		}
		if !registration.HasSynced() {
			r.Error("not synced")
		}
	})
}

func TestAScopedHandlerSyncsWithItsOwnObjects(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=A", "b=B")
		informer := r.informer(tenantIndex())
		hold, release := r.gate()
		_, blocked := r.listen(informer, hold, forTenant("A"))
		_, quick := r.listen(informer, nil, forTenant("B"))
		_, empty := r.listen(informer, nil, forTenant("C"))
		if empty.HasSynced() {
			r.Error("synced before the informer")
		}
		r.start(informer)
		r.set("b=B1", "b=B2", "a=A1")
		if backlog := r.status(informer).Handlers[0].Backlog; blocked.HasSynced() || !quick.HasSynced() || !empty.HasSynced() || backlog != 1 {
			r.Errorf("synced: %t, %t and %t; a backlog of %d", blocked.HasSynced(), quick.HasSynced(), empty.HasSynced(), backlog)
		}
		release()
		if synctest.Wait(); !blocked.HasSynced() {
			r.Error("not synced after its callback")
		}
	})
}

// watching returns a running informer with a tenant index that has listed items, and its watch.
func (r *rig) watching(items ...corev1.ConfigMap) (cache.SharedIndexInformer, *watch.FakeWatcher, [2]*recorder) {
	events := watch.NewFake()
	source := listThenWatch(&corev1.ConfigMapList{Items: items}, func() watch.Interface { return events })
	informer := cache.NewSharedIndexInformer(source, &corev1.ConfigMap{}, 0, cache.Indexers{"tenant": func(obj any) ([]string, error) {
		if valueOf(obj) == "panic" {
			panic("from the index function")
		}
		return tenantsOf(obj)
	}})
	a, _ := r.listen(informer, nil, forTenant("A"))
	b, _ := r.listen(informer, nil, forTenant("B"))
	r.start(informer)
	return informer, events, [2]*recorder{a, b}
}

func TestAFinalStateOutsideTheScopeIsNotShown(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		_, events, tenants := r.watching(*named("stays", "A", "1"), *named("moves", "A", "2"), *named("bare", "A", "3"))
		tenants[0].take()
		events.Delete(named("stays", "A final", "4"))
		events.Delete(named("moves", "B final", "5"))
		events.Delete(named("bare", "panic", "6"))
		events.Delete(named("unknown", "AB", "7"))
		r.expect("A", tenants[0].take(), "delete stays=A final", "delete moves=A", "delete bare=A")
		r.expect("B", tenants[1].take())
	})
}

func TestAKeyThatIsListedTwiceGoesToItsLastScope(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		_, _, tenants := r.watching(*named("twice", "A", "1"), *named("twice", "B", "2"))
		r.expect("A", tenants[0].take())
		r.expect("B", tenants[1].take(), "add twice=B")
	})
}

func TestInjectedEventsKeepToTheirScopes(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		informer, _, tenants := r.watching(*named("stored", "A", "1"))
		inject := informer.(cache.ResourceEventHandler)
		inject.OnAdd(named("x", "A", "2"), false)
		inject.OnUpdate(named("x", "A", "2"), named("x", "BB", "3"))
		inject.OnDelete(named("x", "B", "4"))
		inject.OnDelete(cache.DeletedFinalStateUnknown{Key: "stored", Obj: named("stored", "B", "5")})
		r.expect("A", tenants[0].take(), "add stored=A", "add x=A", "delete x=A", "delete tombstone stored of stored=A")
		r.expect("B", tenants[1].take(), "add x=BB", "delete x=B")
	})
}

// A transform can depend on more than the object, so a relist can move one whose resourceVersion stays.
func TestARelistMovesAnUnchangedObjectBetweenScopes(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a")
		var owner atomic.Value
		owner.Store("A")
		informer := r.informer(tenantIndex())
		r.must(informer.SetTransform(func(obj any) (any, error) {
			obj.(*corev1.ConfigMap).Data["value"] = owner.Load().(string)
			return obj, nil
		}))
		a, _ := r.listen(informer, nil, forTenant("A"))
		b, _ := r.listen(informer, nil, forTenant("B"))
		r.start(informer)
		r.gap(func() { owner.Store("B") })
		r.gap(func() {})
		r.expect("A", a.take(), "add a=A", "delete a=A")
		r.expect("B", b.take(), "add a=B", "update a=B to a=B")
	})
}

func TestTheFirstScopeOfAnIndexSeesThroughAnUnfinishedRelist(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a", "last")
		var owner atomic.Value
		owner.Store("A")
		hold, release := r.gate()
		informer := r.informer(tenantIndex())
		r.must(informer.SetTransform(func(obj any) (any, error) {
			if object := obj.(*corev1.ConfigMap); object.Name == "a" {
				object.Data["value"] = owner.Load().(string)
			} else if informer.HasSynced() {
				<-hold
			}
			return obj, nil
		}))
		r.start(informer)
		r.gap(func() { owner.Store("B") })
		a, _ := r.listen(informer, nil, forTenant("A"))
		b, _ := r.listen(informer, nil, forTenant("B"))
		release()
		r.expect("A", a.take())
		r.expect("B", b.take(), "add a=B", "update a=B to a=B")
	})
}

func TestAScopeNeedsItsIndex(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=A", "b=B")
		informer := r.running()
		for _, options := range []cache.HandlerOptions{forTenant("A"), {Scope: cache.Scope{Value: "A"}}} {
			registration, err := informer.AddEventHandlerWithOptions(new(recorder), options)
			if registration != nil || err == nil || !strings.Contains(err.Error(), `index "`+options.Scope.Index+`"`) || len(r.status(informer).Handlers) > 0 {
				r.Errorf("got %v, %v", registration, err)
			}
		}
		r.must(informer.AddIndexers(cache.Indexers{"tenant": tenantsOf, cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}))
		h, _ := r.listen(informer, nil, forTenant("A"))
		r.expect("callbacks", h.take(), "add a=A")
		clusterWide, _ := r.listen(informer, nil, cache.HandlerOptions{Scope: cache.Scope{Index: cache.NamespaceIndex}})
		r.Put("elsewhere", "c", nil)
		r.expect("the empty value", sorted(clusterWide.take()), "add a=A", "add b=B")
	})
}

// Deletes and relists are where a scope costs calls of the index function.
func TestAScopeWithoutHandlersRunsNoIndexFunction(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=A", "b=A")
		var calls atomic.Int32
		informer := r.informer(cache.SharedIndexInformerOptions{Indexers: cache.Indexers{"tenant": func(obj any) ([]string, error) {
			calls.Add(1)
			return tenantsOf(obj)
		}}})
		r.start(informer)
		_, registration := r.listen(informer, nil, forTenant("A"))
		r.must(informer.RemoveEventHandler(registration))
		r.Delete("", "a")
		synctest.Wait()
		if r.gap(func() {}); calls.Load() != 3 {
			r.Errorf("%d calls for 3 objects listed", calls.Load())
		}
	})
}

// A registryFunc is a wrapper that adds handlers in its own way.
type registryFunc struct {
	cache.HandlerRegistry
	add func(cache.ResourceEventHandler, cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error)
}

func (f registryFunc) AddEventHandlerWithOptions(h cache.ResourceEventHandler, o cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	return f.add(h, o)
}

func TestAScopeThatIsNotAppliedFailsClosed(t *testing.T) {
	type (
		handler      = cache.ResourceEventHandler
		options      = cache.HandlerOptions
		registration = cache.ResourceEventHandlerRegistration
	)
	wrap := func(h handler) handler { return struct{ handler }{h} }
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		r.set("a=A", "b=B")
		informer := r.runningWithTenants()
		for name, test := range map[string]struct {
			add     func(handler, options) (registration, error)
			applies bool
		}{
			"wraps the handler": {func(h handler, o options) (registration, error) {
				return informer.AddEventHandlerWithOptions(wrap(h), o)
			}, true},
			"copies the scope": {func(h handler, o options) (registration, error) {
				return informer.AddEventHandlerWithOptions(h, options{Scope: o.Scope})
			}, true},
			"adds a context": {func(h handler, o options) (registration, error) {
				return cache.AddContextEventHandlerWithOptions(r.Context(), informer, wrap(h), o)
			}, true},
			"drops the options": {func(h handler, _ options) (registration, error) {
				defer synctest.Wait()
				return informer.AddEventHandler(h)
			}, false},
			"changes the scope": {func(h handler, o options) (registration, error) {
				defer synctest.Wait()
				o.Scope.Value = "B"
				return informer.AddEventHandlerWithOptions(h, o)
			}, false},
			"is a fake that calls at once": {func(h handler, _ options) (registration, error) {
				h.OnAdd(named("b", "B", "1"), true)
				return nil, nil
			}, false},
		} {
			ctx, cancel := context.WithCancel(r.Context())
			h := new(recorder)
			handle, err := cache.AddContextEventHandlerWithOptions(ctx, registryFunc{informer, test.add}, h, forTenant("A"))
			if test.applies {
				r.must(err)
				r.expect(name, h.take(), "add a=A")
			} else if r.expect(name, h.take()); handle != nil || err == nil || !strings.Contains(err.Error(), "tenant=A") || len(r.status(informer).Handlers) > 0 {
				r.Errorf("one that %s gave %v and %v, and left %+v", name, handle, err, r.status(informer).Handlers)
			}
			cancel()
			synctest.Wait()
		}
	})
}

func TestNameAndScopeShowInStatusAndLogs(t *testing.T) {
	survivePanics(t)
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		r.set("a=A")
		informer := r.runningWithTenants()
		logger, logged := capturingLogger()
		options := forTenant("A")
		options.Name, options.Logger = "quota", &logger
		_, err := informer.AddEventHandlerWithOptions(cache.ResourceEventHandlerFuncs{AddFunc: func(any) { panic(errors.New("boom")) }}, options)
		r.must(err)
		advance(time.Second)
		if status := r.status(informer).Handlers[0]; status.Name != "quota" || status.Scope != options.Scope {
			r.Errorf("the status is %+v", status)
		}
		if !strings.Contains(logged(), `handler="quota" scope="tenant=A"`) {
			r.Errorf("logged %q", logged())
		}
	})
}
