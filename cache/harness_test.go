package cache_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

func TestMain(m *testing.M) {
	// The default handlers throttle on a clock that is shared between bubbles.
	utilruntime.ErrorHandlers = nil
	klog.SetLogger(klog.Logger{})
	goleak.VerifyTestMain(m)
}

// A rig is a fake server inside a bubble.
type rig struct {
	*testing.T
	*fakeserver.Server
	streams bool
}

func (r *rig) IsWatchListSemanticsUnSupported() bool { return !r.streams }

func inMode(t *testing.T, streams bool, config fakeserver.Config, test func(r *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(&rig{t, fakeserver.New(config), streams}) })
}

// bothModes runs test with a source that only lists, and with one that streams.
func bothModes(t *testing.T, test func(r *rig)) {
	t.Helper()
	t.Run("list", func(t *testing.T) { inMode(t, false, fakeserver.Config{}, test) })
	t.Run("stream", func(t *testing.T) { inMode(t, true, fakeserver.Config{}, test) })
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// set writes objects, each given as "name" or "name=value".
func (r *rig) set(objects ...string) (version string) {
	for _, object := range objects {
		name, value, _ := strings.Cut(object, "=")
		version = r.Put("", name, map[string]string{"value": value}).ResourceVersion
	}
	return version
}

// gap makes changes that no watch brings, so that only a relist finds them.
func (r *rig) gap(changes func()) {
	for _, w := range r.Watches() {
		w.PauseAfter(0)
	}
	changes()
	r.Advance()
	r.Compact()
	r.CloseWatches()
	advance(time.Minute)
}

func (r *rig) informer(options cache.SharedIndexInformerOptions) cache.SharedIndexInformer {
	return cache.NewSharedIndexInformerWithOptions(r, &corev1.ConfigMap{}, options)
}

// running returns an informer with no options that has been started.
func (r *rig) running() cache.SharedIndexInformer {
	informer := r.informer(cache.SharedIndexInformerOptions{})
	r.start(informer)
	return informer
}

type runner interface{ RunWithContext(context.Context) }

// start runs something until stop, which waits for it, or until the test ends.
func (r *rig) start(what runner) (stop func()) { return r.startWith(context.Background(), what) }

func (r *rig) startWith(ctx context.Context, what runner) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { what.RunWithContext(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(stop)
	synctest.Wait()
	return stop
}

func (r *rig) status(informer cache.SharedInformer) cache.InformerStatus {
	r.Helper()
	synctest.Wait()
	status, err := cache.StatusOf(informer)
	r.must(err)
	return status
}

// lists describes the list and stream requests from the nth on.
func (r *rig) lists(n int) (lines []string) {
	synctest.Wait()
	for _, request := range r.Requests() {
		if o := request.Options; request.Verb == fakeserver.VerbStream {
			lines = append(lines, fmt.Sprintf("stream from %q", o.ResourceVersion))
		} else if request.Verb == fakeserver.VerbList && o.Continue != "" {
			lines = append(lines, fmt.Sprintf("next %d%s", o.Limit, o.ResourceVersion))
		} else if request.Verb == fakeserver.VerbList {
			lines = append(lines, fmt.Sprintf("list %d from %q", o.Limit, o.ResourceVersion))
		}
	}
	return lines[n:]
}

func (r *rig) expect(what string, got []string, want ...string) {
	r.Helper()
	if !slices.Equal(got, want) {
		r.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// gate returns a channel that is closed by open, or when the test ends.
func (r *rig) gate() (ch <-chan struct{}, open func()) {
	made := make(chan struct{})
	open = sync.OnceFunc(func() { close(made) })
	r.Cleanup(open)
	return made, open
}

func advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func valueOf(obj any) string { return obj.(*corev1.ConfigMap).Data["value"] }

func label(obj any) string {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		return "tombstone " + tombstone.Key + " of " + label(tombstone.Obj)
	}
	return strings.TrimSuffix(obj.(*corev1.ConfigMap).Name+"="+valueOf(obj), "=")
}

func contents(store cache.Store) (labels []string) {
	synctest.Wait()
	for _, obj := range store.List() {
		labels = append(labels, label(obj))
	}
	return sorted(labels)
}

func sorted(s []string) []string { return slices.Sorted(slices.Values(s)) }

// A recorder writes each callback down, and then waits for hold if that is set.
type recorder struct {
	hold <-chan struct{}
	mu   sync.Mutex
	seen []string
}

func (h *recorder) note(line string) {
	h.mu.Lock()
	h.seen = append(h.seen, line)
	h.mu.Unlock()
	if h.hold != nil {
		<-h.hold
	}
}

func (h *recorder) OnAdd(obj any, _ bool) { h.note("add " + label(obj)) }
func (h *recorder) OnUpdate(old, obj any) { h.note("update " + label(old) + " to " + label(obj)) }
func (h *recorder) OnDelete(obj any)      { h.note("delete " + label(obj)) }

// take returns the callbacks since it was last called.
func (h *recorder) take() []string {
	synctest.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	seen := h.seen
	h.seen = nil
	return seen
}

func (r *rig) listen(informer cache.SharedInformer, hold <-chan struct{}, options cache.HandlerOptions) (*recorder, cache.ResourceEventHandlerRegistration) {
	r.Helper()
	h := &recorder{hold: hold}
	registration, err := informer.AddEventHandlerWithOptions(h, options)
	r.must(err)
	synctest.Wait()
	return h, registration
}

// reports collects what reaches the watch error handler.
func (r *rig) reports(informer cache.SharedInformer) *recorder {
	h := new(recorder)
	r.must(informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) { h.note(err.Error()) }))
	return h
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// wrapped is an informer as generated code hands it out.
type wrapped struct{ cache.SharedIndexInformer }

func wrapTwice(informer cache.SharedIndexInformer) cache.SharedIndexInformer {
	return wrapped{wrapped{informer}}
}

type takesContextHandlers interface {
	AddContextEventHandlerWithOptions(context.Context, cache.ResourceEventHandler, cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error)
}

// extended reaches the method that SharedIndexInformer lacks in the upstream interface set.
func extended(informer cache.SharedIndexInformer) takesContextHandlers {
	return informer.(takesContextHandlers)
}
