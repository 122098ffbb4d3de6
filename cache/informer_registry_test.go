package cache_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	corev1 "k8s.io/api/core/v1"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

func describeRunning() (lines []string) {
	for _, s := range cache.Statuses() {
		lines = append(lines, fmt.Sprintf("%s %s %s synced=%t objects=%d error=%v", s.Role, s.Name, s.Phase, s.Synced, s.Objects, s.LastError))
	}
	return lines
}

// startOneOfEach returns the functions that stop them.
func (r *rig) startOneOfEach() []func() {
	_, unshared := cache.NewInformerWithOptions(cache.InformerOptions{ListerWatcher: r, ObjectType: &corev1.ConfigMap{}, Handler: new(recorder)})
	return []func(){
		r.start(r.informer(cache.SharedIndexInformerOptions{ObjectDescription: "maps"})),
		r.start(unshared),
		r.start(cache.New(&cache.Config{
			Queue: cache.NewFIFO(cache.MetaNamespaceKeyFunc), ListerWatcher: r, ObjectType: &corev1.ConfigMap{}, Process: func(any, bool) error { return nil },
		})),
		r.start(cache.NewReflector(r, &corev1.ConfigMap{}, cache.NewStore(cache.MetaNamespaceKeyFunc), 0)),
	}
}

func TestStatusesListWhatRuns(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a", "b")
		r.informer(cache.SharedIndexInformerOptions{})
		r.expect("before Run", describeRunning())
		stops := r.startOneOfEach()
		want := []string{
			"SharedInformer maps Watching synced=true objects=2 error=<nil>",
			"Informer *v1.ConfigMap Watching synced=true objects=2 error=<nil>",
			"Controller *v1.ConfigMap Watching synced=true objects=0 error=<nil>",
			"Reflector *v1.ConfigMap Watching synced=true objects=2 error=<nil>",
		}
		for i, stop := range stops {
			r.expect("running", describeRunning(), want[i:]...)
			stop()
		}
		r.expect("at the end", describeRunning())
	})
}

func TestStatusesShowAReflectorThatAlwaysFails(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.Intercept(func(context.Context, fakeserver.Request) error { return errors.New("forbidden") })
		began := time.Now()
		r.start(cache.NewNamedReflector("metrics", r, &corev1.ConfigMap{}, cache.NewUndeltaStore(func([]any) {}, cache.MetaNamespaceKeyFunc), 0))
		advance(time.Hour)
		r.expect("running", describeRunning(), "Reflector *v1.ConfigMap BackingOff synced=false objects=0 error=failed to list *v1.ConfigMap: forbidden")
		if s := cache.Statuses()[0]; s.Reflector != "metrics" || !s.StartedAt.Equal(began) || !s.CurrentAt.IsZero() || s.ID == 0 {
			r.Errorf("got %+v", s)
		}
	})
}

func TestStatusesKeepNothingAlive(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		r.set("a")
		cached := func() weak.Pointer[corev1.ConfigMap] {
			informer := r.informer(cache.SharedIndexInformerOptions{})
			ctx, cancel := context.WithTimeout(r.Context(), time.Second)
			defer cancel()
			informer.RunWithContext(ctx)
			return weak.Make(informer.GetStore().List()[0].(*corev1.ConfigMap))
		}()
		advance(time.Minute)
		runtime.GC()
		if cached.Value() != nil {
			r.Error("an object of a stopped informer is alive")
		}
	})
}

// Touching one of a bubble's channels from outside it would end the process.
func TestStatusesCanBeReadFromOutsideABubble(t *testing.T) {
	ask, answer := make(chan struct{}), make(chan int)
	go func() {
		<-ask
		answer <- len(cache.Statuses())
	}()
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		r.listen(r.running(), nil, cache.HandlerOptions{})
		r.Intercept(func(context.Context, fakeserver.Request) error { return errors.New("down") })
		r.startOneOfEach()
		close(ask)
		if n := <-answer; n != 5 {
			r.Errorf("%d are listed", n)
		}
	})
}

func TestCurrentAtStandsStillWhileTheStoreDoes(t *testing.T) {
	bothModes(t, func(r *rig) {
		informer := r.running()
		listed := time.Now()
		advance(time.Minute)
		r.CloseWatches()
		if status := r.status(informer); !status.CurrentAt.Equal(listed) || !status.LastContact.Equal(time.Now()) {
			r.Errorf("after a new watch: %+v", status)
		}
		for _, cause := range []func(){r.Bookmark, func() { r.set("a") }} {
			advance(time.Minute)
			if cause(); !r.status(informer).CurrentAt.Equal(time.Now()) {
				r.Errorf("after an event: %+v", r.status(informer))
			}
		}
	})
}

func TestVersionsAreLoggedOnce(t *testing.T) {
	cache.ForgetVersionsWereLogged()
	log := globalLog(t)
	bothModes(t, func(r *rig) { r.startOneOfEach() })
	if n := strings.Count(log.String(), `Informers are reinform's version="devel" base="unknown"`); n != 1 {
		t.Errorf("%d times in:\n%s", n, log)
	}
}
