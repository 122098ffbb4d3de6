package reflector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"

	"example.com/reinform/internal/fakeserver"
)

func TestMain(m *testing.M) {
	// The default handlers throttle on a clock that is shared between bubbles.
	utilruntime.ErrorHandlers = nil
	klog.SetLogger(klog.Logger{})
	goleak.VerifyTestMain(m)
}

var (
	errUnavailable = apierrors.NewServiceUnavailable("try again")
	errForbidden   = apierrors.NewForbidden(corev1.Resource("configmaps"), "", errors.New("no role"))
	errSlow        = apierrors.NewTimeoutError("slow", 0)
	errDialTimeout = &url.Error{Op: "Get", Err: &net.OpError{Op: "dial", Net: "tcp", Err: os.ErrDeadlineExceeded}}
)

// A rig is a fake server with the objects a to e, at resourceVersion 6, and a
// reflector that is built from options when it starts. It lives in a bubble.
type rig struct {
	*testing.T
	*fakeserver.Server
	streams bool
	// onList and onWatch, if set, stand between the reflector and the server.
	onList  func(context.Context, metav1.ListOptions) (runtime.Object, error)
	onWatch func(context.Context, metav1.ListOptions) (watch.Interface, error)

	options   Options
	pageSize  int64 // WatchListPageSize
	monitor   *Monitor
	sink      *mapSink
	reflector *Reflector
	reported  journal // by OnError
	seen      int     // requests that expectRequests has looked at
}

func inMode(t *testing.T, streams bool, config fakeserver.Config, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, Server: fakeserver.New(config), streams: streams, monitor: NewMonitor(), sink: new(mapSink)}
		r.options = Options{
			ReportTo: r.monitor, ReplaceSilentWatches: true,
			Backoff: &wait.Backoff{Duration: time.Second, Factor: 2, Cap: 30 * time.Second, Steps: 10},
			OnError: func(_ context.Context, _ *Reflector, err error) { r.reported.add(err.Error()) },
		}
		r.put("a", "b", "c", "d", "e")
		test(r)
	})
}

func withLists(t *testing.T, test func(*rig))   { inMode(t, false, fakeserver.Config{}, test) }
func withStreams(t *testing.T, test func(*rig)) { inMode(t, true, fakeserver.Config{}, test) }

func bothModes(t *testing.T, test func(*rig)) {
	t.Run("list", func(t *testing.T) { withLists(t, test) })
	t.Run("stream", func(t *testing.T) { withStreams(t, test) })
}

func (r *rig) IsWatchListSemanticsUnSupported() bool { return !r.streams }

func (r *rig) ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	if r.onList != nil {
		return r.onList(ctx, options)
	}
	return r.Server.ListWithContext(ctx, options)
}

func (r *rig) WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if r.onWatch != nil {
		return r.onWatch(ctx, options)
	}
	return r.Server.WatchWithContext(ctx, options)
}

func (r *rig) build() *Reflector {
	r.reflector = New(r, &corev1.ConfigMap{}, r.sink, r.options)
	r.reflector.WatchListPageSize = r.pageSize
	return r.reflector
}

// start runs a new reflector until stop, which waits for it, or until the test ends.
func (r *rig) start() (stop func()) { return r.run(r.build().RunWithContext) }

func (r *rig) run(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(func() {
		stop()
		pass(time.Hour) // for requests that were abandoned
		if open := r.Watches(); len(open) > 0 {
			r.Errorf("%d watchers were never stopped", len(open))
		}
	})
	synctest.Wait()
	return stop
}

func (r *rig) put(names ...string) {
	for _, name := range names {
		r.Put("", name, nil)
	}
}

// spoil does something to each new watch of a verb.
func (r *rig) spoil(verb fakeserver.Verb, harm func(*fakeserver.Watch)) {
	r.OnWatch(func(w *fakeserver.Watch) {
		if w.Verb == verb {
			harm(w)
		}
	})
}

func cutShort(w *fakeserver.Watch) {
	w.PauseAfter(1)
	w.Close()
}

// failAll fails every request of the verbs with err.
func (r *rig) failAll(err error, verbs ...fakeserver.Verb) {
	r.Intercept(func(_ context.Context, request fakeserver.Request) error {
		if slices.Contains(verbs, request.Verb) {
			return err
		}
		return nil
	})
}

// expire ends the watch with a 410 at a resourceVersion that no earlier one was for.
func (r *rig) expire() {
	r.Advance()
	r.Bookmark()
	r.FailWatches(errExpired)
}

func (r *rig) status() Status {
	synctest.Wait()
	return r.monitor.Status()
}

// requests describes the requests since it was last called, with the waits between them.
func (r *rig) requests() string {
	synctest.Wait()
	var parts []string
	log := r.Requests()
	for i := r.seen; i < len(log); i++ {
		if i > r.seen && log[i].At.After(log[i-1].At) {
			parts = append(parts, log[i].At.Sub(log[i-1].At).String())
		}
		o := log[i].Options
		part := string(log[i].Verb)
		if o.Continue != "" {
			part = "next"
		}
		if o.ResourceVersion != "" {
			part += "@" + o.ResourceVersion
		}
		if o.Limit != 0 {
			part += fmt.Sprint("/", o.Limit)
		}
		parts = append(parts, part)
	}
	r.seen = len(log)
	return strings.Join(parts, " ")
}

// expectRequests takes requests as verb@resourceVersion/limit.
func (r *rig) expectRequests(want string) {
	r.Helper()
	r.expect("requests", r.requests(), want)
}

func (r *rig) expect(what string, got, want any) {
	r.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (r *rig) expectObjects(want string) {
	r.Helper()
	synctest.Wait()
	r.sink.mu.Lock()
	defer r.sink.mu.Unlock()
	r.expect("objects", strings.Join(slices.Sorted(maps.Keys(r.sink.objects)), " "), want)
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// A journal collects lines from any goroutine.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, line)
}

func (j *journal) take() []string {
	synctest.Wait()
	j.mu.Lock()
	defer j.mu.Unlock()
	lines := j.lines
	j.lines = nil
	return lines
}

// A mapSink keeps objects by name, and writes down its calls.
type mapSink struct {
	calls journal

	mu      sync.Mutex
	objects map[string]any
	answer  func(call string) error // if set, may refuse a call
}

func nameOf(obj any) string { return obj.(metav1.Object).GetName() }

func (s *mapSink) answerWith(answer func(call string) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// refuse makes each of the calls fail with err, and no other.
func (s *mapSink) refuse(err error, calls ...string) {
	s.answerWith(func(call string) error {
		if slices.Contains(calls, call) {
			return err
		}
		return nil
	})
}

func (s *mapSink) do(call string, change func()) error {
	s.calls.add(call)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.answer != nil {
		if err := s.answer(call); err != nil {
			return err
		}
	}
	if change != nil {
		change()
	}
	return nil
}

func (s *mapSink) Add(obj any) error {
	return s.do("add "+nameOf(obj), func() { s.objects[nameOf(obj)] = obj })
}

func (s *mapSink) Update(obj any) error {
	return s.do("update "+nameOf(obj), func() { s.objects[nameOf(obj)] = obj })
}

func (s *mapSink) Delete(obj any) error {
	return s.do("delete "+nameOf(obj), func() { delete(s.objects, nameOf(obj)) })
}

func (s *mapSink) Bookmark(resourceVersion string) error {
	return s.do("bookmark "+resourceVersion, nil)
}
func (s *mapSink) Reached(resourceVersion string) { _ = s.do("reached "+resourceVersion, nil) }
func (s *mapSink) Flush()                         { _ = s.do("flush", nil) }
func (s *mapSink) Resync() error                  { return s.do("resync", nil) }
func (s *mapSink) NewList(bool) List              { return &mapList{s, map[string]any{}} }

type mapList struct {
	sink    *mapSink
	objects map[string]any
}

func (l *mapList) Put(obj any) error {
	return l.sink.do("put "+nameOf(obj), func() { l.objects[nameOf(obj)] = obj })
}

func (l *mapList) Remove(obj any) error {
	return l.sink.do("remove "+nameOf(obj), func() { delete(l.objects, nameOf(obj)) })
}

func (l *mapList) Len() int     { return len(l.objects) }
func (l *mapList) Items() []any { return slices.Collect(maps.Values(l.objects)) }

func (l *mapList) Commit(resourceVersion string) error {
	return l.sink.do("commit "+resourceVersion, func() { l.sink.objects = l.objects })
}
