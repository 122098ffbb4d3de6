package cache_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

var errForbidden = apierrors.NewForbidden(corev1.Resource("configmaps"), "", errors.New("no role"))

func (r *rig) refuseAll(err error) {
	r.Intercept(func(context.Context, fakeserver.Request) error { return err })
}

func TestStatusFollowsAnInformersLife(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a", "b")
		informer := wrapTwice(r.informer(cache.SharedIndexInformerOptions{}))
		var life []string
		look := func() cache.InformerStatus {
			s := r.status(informer)
			life = append(life, fmt.Sprintf("%s synced=%v objects=%d relists=%d failing=%v", s.Phase, s.Synced, s.Objects, s.Relists, s.LastError != nil))
			return s
		}
		look()
		r.refuseAll(fakeserver.ConnectionRefused())
		stop := r.start(informer)
		if s := look(); !errors.Is(s.LastError, syscall.ECONNREFUSED) || !s.LastContact.IsZero() {
			r.Errorf("refused: %+v", s)
		}
		r.Intercept(nil)
		advance(time.Minute)
		r.Bookmark()
		heard := time.Now()
		advance(time.Second)
		if s := look(); !s.LastContact.Equal(heard) {
			r.Errorf("last contact at %v, want %v", s.LastContact, heard)
		}
		r.FailWatches(errors.New("from inside the watch"))
		if s := look(); !apierrors.IsInternalError(s.LastError) {
			r.Errorf("last error %v", s.LastError)
		}
		advance(time.Minute)
		look()
		stop()
		look()
		r.expect("life", life,
			"NotStarted synced=false objects=0 relists=0 failing=false",
			"BackingOff synced=false objects=0 relists=0 failing=true",
			"Watching synced=true objects=2 relists=0 failing=false",
			"BackingOff synced=true objects=2 relists=0 failing=true",
			"Watching synced=true objects=2 relists=1 failing=false",
			"Stopped synced=true objects=2 relists=1 failing=false")
	})
}

func TestStatusShowsTheProgressOfAStream(t *testing.T) {
	inMode(t, true, fakeserver.Config{}, func(r *rig) {
		r.set(five...)
		r.OnWatch(func(w *fakeserver.Watch) { w.PauseAfter(3) })
		if s := r.status(r.running()); s.Phase != cache.PhaseStreaming || s.List.Objects != 3 || s.Objects != 0 || !s.List.Began.Equal(time.Now()) {
			r.Errorf("%+v", s)
		}
	})
}

var errBadValue = errors.New("bad value")

func refuseBad(obj any) (any, error) {
	if valueOf(obj) == "bad" {
		return nil, errBadValue
	}
	return obj, nil
}

func TestFailedTransformShowsUntilItsObjectIsMended(t *testing.T) {
	bothModes(t, func(r *rig) {
		informer := r.informer(cache.SharedIndexInformerOptions{})
		r.must(informer.SetTransform(refuseBad))
		r.start(informer)
		for _, step := range []struct {
			change func()
			want   string
		}{
			{func() { r.set("a=bad", "b=bad", "c") }, "unable to store b: bad value"},
			{func() { r.set("b") }, "unable to store a: bad value"},
			{func() { r.Delete("", "a") }, "<nil>"},
			{func() { r.set("c=bad") }, "unable to store c: bad value"},
			{func() { r.gap(func() { r.set("c") }) }, "<nil>"},
		} {
			step.change()
			if err := r.status(informer).LastError; fmt.Sprint(err) != step.want || err != nil && !errors.Is(err, errBadValue) {
				r.Errorf("last error %v, want %s", err, step.want)
			}
		}
	})
}

func here() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file, line)
}

func TestStatusDescribesHandlers(t *testing.T) {
	bothModes(t, func(r *rig) {
		informer := r.running()
		hold, _ := r.gate()
		var places []string
		at := func(place string) func(cache.ResourceEventHandlerRegistration, error) {
			places = append(places, place)
			return func(_ cache.ResourceEventHandlerRegistration, err error) { r.must(err) }
		}
		at(here())(informer.AddEventHandler(&recorder{hold: hold}))
		at(here())(extended(informer).AddContextEventHandlerWithOptions(r.Context(), new(recorder), cache.HandlerOptions{}))
		at(here())(cache.AddContextEventHandlerWithOptions(r.Context(), wrapTwice(informer), new(recorder), cache.HandlerOptions{}))
		at(here())(informer.AddEventHandlerWithResyncPeriod(cache.ResourceEventHandlerFuncs{}, 0))
		r.set(five...)
		advance(7 * time.Second)

		handlers := r.status(informer).Handlers
		var got []string
		for _, h := range handlers {
			got = append(got, h.RegisteredAt)
		}
		r.expect("registered at", got, places...)
		const name = "example.com/reinform/cache_test.recorder"
		if want := (cache.HandlerStatus{Name: name, Backlog: 4, InCallback: 7 * time.Second, RegisteredAt: places[0]}); handlers[0] != want {
			r.Errorf("blocked: %+v", handlers[0])
		}
		if want := (cache.HandlerStatus{Name: name, RegisteredAt: places[1]}); handlers[1] != want {
			r.Errorf("idle: %+v", handlers[1])
		}
	})
}

func TestWaitForSyncSaysWhy(t *testing.T) {
	bothModes(t, func(r *rig) {
		synced := r.running()
		r.refuseAll(errForbidden)
		denied := r.informer(cache.SharedIndexInformerOptions{ObjectDescription: "the denied one"})
		idle := r.informer(cache.SharedIndexInformerOptions{ObjectDescription: "the idle one"})
		r.start(denied)
		ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
		defer cancel()
		for _, err := range []error{cache.WaitForSync(ctx, synced, wrapTwice(denied), idle), cache.ReadyCheck(synced, denied, idle)(nil)} {
			if text := fmt.Sprint(err); !apierrors.IsForbidden(err) || strings.Count(text, "has not synced") != 2 ||
				!strings.Contains(text, "the denied one has") || !strings.Contains(text, "the idle one has") {
				r.Errorf("got %v", err)
			}
		}
		if err := cache.WaitForSync(ctx, idle); !errors.Is(err, context.DeadlineExceeded) || apierrors.IsForbidden(err) {
			r.Errorf("a slow informer gave %v", err)
		}
		r.must(cache.WaitForSync(ctx, synced))

		r.Intercept(nil)
		r.must(cache.WaitForSync(r.Context(), synced, denied))
		if contact := r.status(denied).LastContact; !contact.Equal(time.Now()) {
			r.Errorf("synced at %v, but the wait lasted until %v", contact, time.Now())
		}
	})
}

func TestStoppedInformerIsNeitherAwaitedNorReady(t *testing.T) {
	bothModes(t, func(r *rig) {
		synced, never := r.informer(cache.SharedIndexInformerOptions{}), r.informer(cache.SharedIndexInformerOptions{})
		stop := r.start(synced)
		r.refuseAll(errForbidden)
		r.CloseWatches()
		r.start(never)()
		r.must(cache.ReadyCheck(synced)(nil))
		stop()
		for _, err := range []error{
			cache.WaitForSync(r.Context(), never), cache.ReadyCheck(synced)(nil), cache.ForceRelist(synced),
			cache.WaitForResourceVersion(r.Context(), synced, "99"),
		} {
			if err == nil || !strings.Contains(err.Error(), "has stopped") {
				r.Errorf("got %v", err)
			}
		}
	})
}

type foreignInformer struct{ cache.SharedIndexInformer }

func (foreignInformer) GetController() cache.Controller { return cache.New(&cache.Config{}) }

func TestForeignInformersAreRefused(t *testing.T) {
	for _, informer := range []cache.SharedInformer{nil, foreignInformer{}, wrapped{}} {
		_, statusErr := cache.StatusOf(informer)
		for i, err := range []error{
			statusErr, cache.SetPagePolicy(informer, cache.PagePolicy{}), cache.ForceRelist(informer), cache.ReadyCheck(informer)(nil),
			cache.WaitForSync(t.Context(), informer), cache.WaitForResourceVersion(t.Context(), informer, "1"),
		} {
			if err == nil {
				t.Errorf("call %d took a %T", i, informer)
			}
		}
	}
}

// profiled counts the live handlers that a function of this name registered.
func profiled(t *testing.T, function string) (count int) {
	var text strings.Builder
	if err := pprof.Lookup(cache.HandlerProfileName).WriteTo(&text, 1); err != nil {
		t.Fatal(err)
	}
	_, stacks, _ := strings.Cut(text.String(), "\n")
	for stack := range strings.SplitSeq(stacks, "\n\n") {
		if lines := strings.Split(stack, "\n"); len(lines) > 1 && strings.Contains(lines[1], function) {
			var n int
			if _, err := fmt.Sscanf(lines[0], "%d @", &n); err != nil {
				t.Fatal(err)
			}
			count += n
		}
	}
	return count
}

func leakyController(informer cache.SharedInformer) (cache.ResourceEventHandlerRegistration, error) {
	return informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(any) { informer.HasSynced() }})
}

func TestProfileCountsHandlersByStack(t *testing.T) {
	bothModes(t, func(r *rig) {
		informer := r.informer(cache.SharedIndexInformerOptions{})
		early, err := leakyController(informer)
		r.must(err)
		stop := r.start(informer)
		for range 3 {
			_, err := leakyController(informer)
			r.must(err)
		}
		counts := []int{profiled(r.T, "leakyController")}
		r.must(informer.RemoveEventHandler(early))
		counts = append(counts, profiled(r.T, "leakyController"))
		stop()
		_, _ = leakyController(informer)
		if counts = append(counts, profiled(r.T, "leakyController")); fmt.Sprint(counts) != "[4 3 0]" {
			r.Errorf("counts %v, want [4 3 0]", counts)
		}
	})
}

func TestProfileDoesNotKeepAnInformerThatNeverRan(t *testing.T) {
	if _, err := leakyController(cache.NewSharedInformer(nil, nil, 0)); err != nil {
		t.Fatal(err)
	}
	for attempt := 0; profiled(t, "leakyController") > 0; attempt++ {
		if attempt == 1000 {
			t.Fatal("the registration is still in the profile")
		}
		runtime.GC()
	}
}

func TestWaitForSyncPutsAMissingRoleFirst(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.refuseAll(apierrors.NewTimeoutError("slow", 0))
		slow := r.running()
		r.refuseAll(errForbidden)
		ctx, cancel := context.WithTimeout(r.Context(), time.Millisecond)
		defer cancel()
		if err := cache.WaitForSync(ctx, slow, r.running()); !apierrors.IsForbidden(err) {
			r.Errorf("got %v", err)
		}
	})
}
