package differential

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/features"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/history"
	"example.com/reinform/test/differential/internal/ours"
	"example.com/reinform/test/differential/internal/subject"
	"example.com/reinform/test/differential/internal/upstream"
)

var kits = map[string]subject.Kit{"upstream": upstream.Kit{}, "ours": ours.Kit{}}

// outcomes is what a scenario reports on each implementation.
type outcomes struct{ upstream, ours string }

func (want outcomes) check(t *testing.T, kit subject.Kit, got string) {
	t.Helper()
	expected := want.upstream
	if kit.Ours() || subject.Release < 36 && slices.Contains(regressionsOfV36, testName(t)) {
		expected = want.ours
	}
	if got != expected {
		t.Errorf("\n got: %s\nwant: %s", got, expected)
	}
}

// regressionsOfV36 are the tests in which client-go v0.35 still does what ours does.
var regressionsOfV36 = []string{
	"TestDiffersBackoffStaysHighDuringOutage",
	"TestDiffersKeylessObjectIsSkipped",
	"TestDiffersNilHandlerFuncsAreAccepted",
}

func testName(t *testing.T) string {
	name, _, _ := strings.Cut(t.Name(), "/")
	return name
}

// onBoth runs a scenario on each implementation, on fake time.
func onBoth(t *testing.T, want outcomes, scenario func(*scene) string) {
	t.Helper()
	for name, kit := range kits {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScene(t, kit)
				defer time.Sleep(time.Hour) // for whatever outlives the cancellation
				defer s.cancel()
				want.check(t, kit, scenario(s))
			})
		})
	}
}

// scene is an implementation and a server that holds the objects a, b and c.
type scene struct {
	subject.Kit
	t       *testing.T
	server  *fakeserver.Server
	options subject.Options
	log     history.Log
	ctx     context.Context
	cancel  func()
}

func newScene(t *testing.T, kit subject.Kit) *scene {
	s := &scene{Kit: kit, t: t, options: subject.Options{Type: &corev1.ConfigMap{}}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	history.Use(&s.log)
	s.serve(fakeserver.Config{})
	return s
}

// serve replaces the server.
func (s *scene) serve(config fakeserver.Config) {
	s.server = fakeserver.New(config)
	s.options.Source = s.server
	for _, name := range []string{"a", "b", "c"} {
		s.server.Put("", name, nil)
	}
}

func (s *scene) turnOff(gates ...features.Feature) {
	names := make([]string, len(gates))
	for i, gate := range gates {
		names[i] = string(gate)
	}
	history.Use(&s.log, names...)
}

// run starts a client and lets it become idle. The channel closes when Run returns.
func (s *scene) run(client subject.Runner) <-chan struct{} {
	returned := make(chan struct{})
	go func() {
		defer close(returned)
		client.RunWithContext(s.ctx)
	}()
	synctest.Wait()
	return returned
}

// informer starts a shared informer with the scene's options and the handlers.
func (s *scene) informer(handlers ...subject.Handler) subject.Shared {
	informer := s.NewShared(s.options)
	for _, handler := range handlers {
		s.add(informer, handler)
	}
	s.run(informer)
	return informer
}

func (s *scene) add(informer subject.Shared, handler subject.Handler) subject.Registration {
	registration, err := informer.AddHandler(handler, nil, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	return registration
}

func (s *scene) newStore() subject.Store {
	return s.NewStore(func(obj any) (string, error) { return obj.(*corev1.ConfigMap).Name, nil })
}

// stopTakes cancels, and returns how long Run then takes to return.
func (s *scene) stopTakes(returned <-chan struct{}) time.Duration {
	start := time.Now()
	s.cancel()
	<-returned
	return time.Since(start)
}

// pass lets time pass, and the client become idle.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// relist ends the watch with 410 and waits for the list that follows.
func (s *scene) relist() {
	s.server.FailWatches(fakeserver.Expired(1, 2))
	pass(time.Minute)
}

// requests sums up the request log: its verbs, a count for repeats, and "wait" where time passed.
func (s *scene) requests() string {
	var parts []string
	log := s.server.Requests()
	for start := 0; start < len(log); {
		end := start + 1
		for end < len(log) && log[end].Verb == log[start].Verb && log[end].At.Equal(log[start].At) {
			end++
		}
		if start > 0 && log[start].At.After(log[start-1].At) {
			parts = append(parts, "wait")
		}
		part := string(log[start].Verb)
		if end-start > 1 {
			part += fmt.Sprint("×", end-start)
		}
		parts, start = append(parts, part), end
	}
	return strings.Join(parts, " ")
}

// spoil does something to the first n watches of a verb. The bound is what ends upstream's hot loops.
func (s *scene) spoil(verb fakeserver.Verb, n int64, harm func(*fakeserver.Watch)) {
	var spoiled atomic.Int64
	s.server.OnWatch(func(w *fakeserver.Watch) {
		if w.Verb == verb && spoiled.Add(1) <= n {
			harm(w)
		}
	})
}

func keys(store subject.Store) string {
	return fmt.Sprint(slices.Sorted(slices.Values(store.ListKeys())))
}

// onEvent is a handler that reports each callback as "add", "update" or "delete", with its newest object.
type onEvent func(kind string, obj any)

func (f onEvent) OnAdd(obj any, _ bool) { f("add", obj) }
func (f onEvent) OnUpdate(_, obj any)   { f("update", obj) }
func (f onEvent) OnDelete(obj any)      { f("delete", obj) }
