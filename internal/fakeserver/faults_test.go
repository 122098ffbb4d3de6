package fakeserver_test

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/internal/fakeserver"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestWatchFaults(t *testing.T) {
	const added, failed = watch.Added, watch.Error
	for name, test := range map[string]struct {
		fault func(*fakeserver.Watch)
		want  []watch.EventType
		lasts time.Duration
	}{
		"timeout":       {func(*fakeserver.Watch) {}, []watch.EventType{added, added}, time.Minute},
		"close":         {(*fakeserver.Watch).Close, []watch.EventType{added, added}, 0},
		"pause":         {func(w *fakeserver.Watch) { w.PauseAfter(1) }, []watch.EventType{added}, time.Minute},
		"pause, resume": {func(w *fakeserver.Watch) { w.PauseAfter(0); time.AfterFunc(time.Second, w.Resume) }, []watch.EventType{added, added}, time.Minute},
		"pause, close":  {func(w *fakeserver.Watch) { w.PauseAfter(1); w.Close() }, []watch.EventType{added}, 0},
		"pause, fail":   {func(w *fakeserver.Watch) { w.PauseAfter(1); w.Fail(errors.New("boom")) }, []watch.EventType{added, failed}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := fakeserver.New(fakeserver.Config{})
				server.Put("ns", "a", nil)
				server.Put("ns", "b", nil)
				server.OnWatch(test.fault)
				start := time.Now()
				w, err := server.Watch(metav1.ListOptions{TimeoutSeconds: new(int64(60))})
				if err != nil {
					t.Fatal(err)
				}
				var got []watch.EventType
				for event := range w.ResultChan() {
					got = append(got, event.Type)
				}
				if !slices.Equal(got, test.want) || time.Since(start) != test.lasts {
					t.Errorf("got %v in %v, want %v in %v", got, time.Since(start), test.want, test.lasts)
				}
				before := len(server.Watches())
				w.Stop()
				if after := len(server.Watches()); before != 1 || after != 0 {
					t.Errorf("%d watches before Stop and %d after, want 1 and 0", before, after)
				}
			})
		})
	}
}

func TestFailedAndShortPagesAreLogged(t *testing.T) {
	server := fakeserver.New(fakeserver.Config{MaxPage: 2})
	for _, name := range []string{"a", "b", "c"} {
		server.Put("ns", name, nil)
	}
	boom := errors.New("boom")
	server.FailNext(fakeserver.VerbList, nil, boom)
	first, err := server.List(metav1.ListOptions{Limit: 500})
	if err != nil {
		t.Fatal(err)
	}
	server.Delete("ns", "c")
	next := metav1.ListOptions{Limit: 500, Continue: first.(*corev1.ConfigMapList).Continue}
	if _, err := server.List(next); !errors.Is(err, boom) {
		t.Errorf("second request: got %v, want %v", err, boom)
	}
	if _, err := server.List(next); err != nil {
		t.Errorf("third request: %v", err)
	}
	log := server.Requests()
	if len(log) != 3 || log[0].Items != 2 || !errors.Is(log[1].Err, boom) || log[2].Items != 1 {
		t.Errorf("log is %+v, want 2 items, a failure and 1 item", log)
	}
}
