package cache_test

import (
	"context"
	"errors"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"weak"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	upstream "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/ktesting"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

func TestContextHandlerGetsNoCallbackAfterTheEnd(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a", "b", "c")
		informer := r.running()
		other, _ := r.listen(informer, nil, cache.HandlerOptions{})
		ctx, cancel := context.WithCancel(r.Context())
		var calls atomic.Int32
		registration, err := extended(informer).AddContextEventHandlerWithOptions(ctx, cache.ResourceEventHandlerFuncs{AddFunc: func(any) {
			calls.Add(1)
			cancel()
		}}, cache.HandlerOptions{})
		r.must(err)
		r.set("d")
		if status := r.status(informer); calls.Load() != 1 || registration.HasSynced() || len(status.Handlers) != 1 {
			r.Errorf("%d calls, synced=%v, handlers %+v", calls.Load(), registration.HasSynced(), status.Handlers)
		}
		r.expect("the other handler", other.take(), "add a", "add b", "add c", "add d")
	})
}

func TestContextHandlerIsCollectedAndHasNoGoroutine(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a")
		informer := r.running()
		ctx, cancel := context.WithCancel(r.Context())
		before := runtime.NumGoroutine()
		var handlers []weak.Pointer[recorder]
		var kept []cache.ResourceEventHandlerRegistration
		for range 100 {
			h := new(recorder)
			registration, err := extended(informer).AddContextEventHandlerWithOptions(ctx, h, cache.HandlerOptions{})
			r.must(err)
			handlers, kept = append(handlers, weak.Make(h)), append(kept, registration)
		}
		synctest.Wait()
		// A few goroutines may have been told to end and not be gone yet.
		if more := runtime.NumGoroutine() - before; more > 10 {
			r.Errorf("100 idle handlers have %d goroutines", more)
		}
		cancel()
		synctest.Wait()
		runtime.GC()
		if slices.ContainsFunc(handlers, func(h weak.Pointer[recorder]) bool { return h.Value() != nil }) {
			r.Error("an ended handler is still held")
		}
		runtime.KeepAlive(kept)
	})
}

func TestEndedContextRegistersNothing(t *testing.T) {
	bothModes(t, func(r *rig) {
		informer, cause := r.running(), errors.New("lost the lease")
		ctx, cancel := context.WithCancelCause(r.Context())
		cancel(cause)
		registration, err := extended(informer).AddContextEventHandlerWithOptions(ctx, new(recorder), cache.HandlerOptions{})
		if registration != nil || !errors.Is(err, cause) || !errors.Is(err, context.Canceled) || len(r.status(informer).Handlers) > 0 {
			r.Errorf("got %v, %v", registration, err)
		}
	})
}

// hookCounter is a context that never ends, and counts the hooks on it.
type hookCounter struct {
	context.Context
	done  chan struct{}
	hooks atomic.Int32
}

func (c *hookCounter) Done() <-chan struct{} { return c.done }

func (c *hookCounter) AfterFunc(func()) func() bool {
	c.hooks.Add(1)
	return func() bool { return c.hooks.Add(-1) >= 0 }
}

func TestHookIsReleasedOnRemovalAndOnStop(t *testing.T) {
	bothModes(t, func(r *rig) {
		informer := r.informer(cache.SharedIndexInformerOptions{})
		stop := r.start(informer)
		ctx := &hookCounter{Context: context.Background(), done: make(chan struct{})}
		first, err := extended(informer).AddContextEventHandlerWithOptions(ctx, new(recorder), cache.HandlerOptions{})
		r.must(err)
		_, err = cache.AddContextEventHandlerWithOptions(ctx, wrapTwice(informer), new(recorder), cache.HandlerOptions{})
		r.must(err)
		counts := []int32{ctx.hooks.Load()}
		r.must(informer.RemoveEventHandler(first))
		counts = append(counts, ctx.hooks.Load())
		stop()
		_, err = extended(informer).AddContextEventHandlerWithOptions(ctx, new(recorder), cache.HandlerOptions{})
		if counts = append(counts, ctx.hooks.Load()); err == nil || !slices.Equal(counts, []int32{2, 1, 0}) {
			r.Errorf("hooks %v, want [2 1 0]; adding after the stop gave %v", counts, err)
		}
	})
}

// tenantView inherits the context method, which would go around its filter.
type tenantView struct {
	cache.SharedIndexInformer
	removed *atomic.Int32
}

func (v tenantView) AddEventHandlerWithOptions(h cache.ResourceEventHandler, o cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	mine := func(obj any) bool { return valueOf(obj) == "mine" }
	return v.SharedIndexInformer.AddEventHandlerWithOptions(cache.FilteringResourceEventHandler{FilterFunc: mine, Handler: h}, o)
}

func (v tenantView) RemoveEventHandler(handle cache.ResourceEventHandlerRegistration) error {
	v.removed.Add(1)
	return v.SharedIndexInformer.RemoveEventHandler(handle)
}

// foreignRegistry has an informer of client-go behind it.
type foreignRegistry struct{ informer upstream.SharedInformer }

type foreignRegistration struct {
	cache.ResourceEventHandlerRegistration
	handle upstream.ResourceEventHandlerRegistration
}

func (f foreignRegistry) AddEventHandlerWithOptions(h cache.ResourceEventHandler, _ cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	handle, err := f.informer.AddEventHandler(h)
	return foreignRegistration{handle: handle}, err
}

func (f foreignRegistry) RemoveEventHandler(handle cache.ResourceEventHandlerRegistration) error {
	return f.informer.RemoveEventHandler(handle.(foreignRegistration).handle)
}

func TestContextFunctionGoesThroughWrappers(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=mine", "b=theirs")
		view, h := tenantView{r.running(), new(atomic.Int32)}, new(recorder)
		ctx, cancel := context.WithCancel(r.Context())
		_, err := cache.AddContextEventHandlerWithOptions(ctx, view, h, cache.HandlerOptions{})
		r.must(err)
		r.expect("callbacks", h.take(), "add a=mine")
		cancel()
		if left := r.status(view).Handlers; view.removed.Load() != 1 || len(left) > 0 {
			r.Errorf("%d removals through the wrapper, and %+v left", view.removed.Load(), left)
		}
	})
}

func TestContextFunctionWorksOnAForeignInformer(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a")
		foreign := upstream.NewSharedInformer(r, &corev1.ConfigMap{}, 0)
		r.start(foreign)
		hold, release := r.gate()
		h := &recorder{hold: hold}
		ctx, cancel := context.WithCancel(r.Context())
		_, err := cache.AddContextEventHandlerWithOptions(ctx, foreignRegistry{foreign}, h, cache.HandlerOptions{})
		r.must(err)
		r.set("b")
		synctest.Wait()
		cancel()
		release()
		synctest.Wait()
		r.expect("callbacks", h.take(), "add a")
	})
}

func capturingLogger() (klog.Logger, func() string) {
	logger := ktesting.NewLogger(ktesting.NopTL{}, ktesting.NewConfig(ktesting.BufferLogs(true)))
	return logger, logger.GetSink().(ktesting.Underlier).GetBuffer().String
}

func survivePanics(t *testing.T) {
	utilruntime.ReallyCrash = false
	t.Cleanup(func() { utilruntime.ReallyCrash = true })
}

func TestContextHandlerHasTheLoggerAndLabelsOfItsContext(t *testing.T) {
	survivePanics(t)
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		r.set("a")
		informer := r.informer(cache.SharedIndexInformerOptions{})
		r.startWith(pprof.WithLabels(context.Background(), pprof.Labels("owner", "informer")), informer)
		logger, logged := capturingLogger()
		ctx := pprof.WithLabels(klog.NewContext(r.Context(), logger), pprof.Labels("owner", "controller"))
		hold, release := r.gate()
		_, err := extended(informer).AddContextEventHandlerWithOptions(ctx, cache.ResourceEventHandlerFuncs{AddFunc: func(any) {
			<-hold
			panic("from the handler")
		}}, cache.HandlerOptions{})
		r.must(err)
		r.listen(informer, hold, cache.HandlerOptions{})

		var profile strings.Builder
		r.must(pprof.Lookup("goroutine").WriteTo(&profile, 1))
		for owner, function := range map[string]string{"controller": "contextHandler).OnAdd", "informer": "recorder).OnAdd"} {
			if !slices.ContainsFunc(strings.Split(profile.String(), "\n\n"), func(stack string) bool {
				return strings.Contains(stack, function) && strings.Contains(stack, `"owner":"`+owner+`"`)
			}) {
				r.Errorf("%s does not run under the label %s:\n%s", function, owner, &profile)
			}
		}
		release()
		if synctest.Wait(); !strings.Contains(logged(), "from the handler") {
			r.Errorf("the context's logger got %q", logged())
		}
	})
}
