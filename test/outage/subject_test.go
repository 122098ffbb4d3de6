package outage

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"example.com/reinform/cache"
)

// subject is one informer and the server that it alone uses.
type subject struct {
	name     string
	endpoint *endpoint
	informer cache.SharedIndexInformer
}

type source struct {
	*cache.ListWatch
	streams bool
}

func (s source) IsWatchListSemanticsUnSupported() bool { return !s.streams }

// A fleet is what all the subjects of one test have in common.
type fleet struct {
	network       network
	pollEvery     time.Duration
	someStartDown bool // half the servers are down before their informer has synced
	resumeWatches bool
}

// start returns once every informer has synced or has a server that is down.
func (f fleet) start(t *testing.T) []*subject {
	subjects := make([]*subject, informers)
	for i := range subjects {
		subjects[i] = f.startSubject(t, i)
	}
	f.waitUntil(t, subjects, "it has synced or failed", func(s *subject) bool { return s.informer.HasSynced() || s.endpoint.failing.Load() })
	return subjects
}

func (f fleet) waitUntil(t *testing.T, subjects []*subject, what string, holds func(*subject) bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	for _, s := range subjects {
		if wait.PollUntilContextCancel(ctx, f.pollEvery, true, func(context.Context) (bool, error) { return holds(s), nil }) != nil {
			t.Fatalf("%s: waiting until %s: status %+v", s.name, what, s.status(t))
		}
	}
}

// heal ends the outage, and returns once every informer has caught up.
func (f fleet) heal(t *testing.T, subjects []*subject) {
	for _, s := range subjects {
		s.endpoint.failing.Store(false)
	}
	healed := time.Now()
	f.waitUntil(t, subjects, "it has recovered", func(s *subject) bool {
		status := s.status(t)
		return status.Synced && status.LastError == nil && status.Objects == objectsAfter
	})
	t.Logf("all recovered within %v", time.Since(healed).Round(time.Second))
}

// startSubject derives from i a fault, a way to list, and whether the server is
// down from the start or fails under a synced informer.
func (f fleet) startSubject(t *testing.T, i int) *subject {
	e := &endpoint{fault: faults[i%len(faults)], down: make(chan struct{})}
	variant := i / len(faults)
	streams, paged, downAtStart := variant&1 != 0, variant&2 != 0, f.someStartDown && variant&4 != 0
	e.objects.Store(objectsBefore)
	e.failing.Store(downAtStart)

	listener, dial := f.network(t)
	server := &http.Server{Handler: e, ConnState: e.countConnection}
	transport := &http.Transport{DialContext: dial}
	client, err := dynamic.NewForConfig(&rest.Config{Host: "http://" + listener.Addr().String(), Transport: transport, QPS: -1})
	if err != nil {
		t.Fatal(err)
	}
	widgets := client.Resource(schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"})
	var options cache.SharedIndexInformerOptions
	if paged {
		options.PagePolicy = cache.PagePolicy{Size: 4, PreferStream: streams}
	}
	informer := cache.NewSharedIndexInformerWithOptions(source{&cache.ListWatch{
		WatchFuncWithContext: widgets.Watch,
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return widgets.List(ctx, options)
		},
	}, streams}, &unstructured.Unstructured{}, options)

	if err := cache.Tune(informer, func(tuning *cache.Tuning) { tuning.ResumeWatches = f.resumeWatches }); err != nil {
		t.Fatal(err)
	}

	var running sync.WaitGroup
	running.Go(func() { _ = server.Serve(listener) })
	running.Go(func() { informer.RunWithContext(t.Context()) })
	t.Cleanup(func() {
		_ = server.Close()
		running.Wait()
		transport.CloseIdleConnections()
	})
	name := fmt.Sprintf("informer %d (%s, streams %t, paged %t, down at start %t)", i, e.fault.name, streams, paged, downAtStart)
	return &subject{name, e, informer}
}

// breakDown begins the outage, during which the collection grows.
func (s *subject) breakDown() {
	s.endpoint.failing.Store(true)
	s.endpoint.objects.Store(objectsAfter)
	close(s.endpoint.down)
}

func (s *subject) status(t *testing.T) cache.InformerStatus {
	status, err := cache.StatusOf(s.informer)
	if err != nil {
		t.Fatal(err)
	}
	return status
}
