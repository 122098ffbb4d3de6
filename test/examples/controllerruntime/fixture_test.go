package main

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/connrotation"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// The test in the parent folder starts the server, loads it and passes this flag.
var testServer = flag.String("test-server", "", "kubeconfig of a throwaway server with more than two pages of widgets")

// fixture is a running manager.
type fixture struct {
	t        *testing.T
	client   client.Client
	informer toolscache.SharedIndexInformer
	contexts chan context.Context // of each controller that starts

	metricsAddress string

	mu      sync.Mutex
	queries []url.Values // of the informer's requests
}

func start(t *testing.T, newSource sourceFunc) *fixture {
	if *testServer == "" {
		t.Fatal("no -test-server: run the tests of the parent folder")
	}
	f := &fixture{t: t, contexts: make(chan context.Context, 1)}
	config, err := clientcmd.BuildConfigFromFlags("", *testServer)
	f.must(err)
	config.QPS = -1
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return recorder{f, next} })
	// Closing idle connections would miss one whose cancelled watch has not yet unwound.
	dialer := connrotation.NewDialer(new(net.Dialer).DialContext)
	config.Dial = dialer.DialContext
	t.Cleanup(dialer.CloseAll)
	// A manager does not tell which port it got, so it is given one that was free just now.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	f.metricsAddress = listener.Addr().String()
	f.must(listener.Close())
	mgr, err := newManager(config, manager.Options{
		MapperProvider: widgetMapper,
		Controller:     ctrlconfig.Controller{SkipNameValidation: new(true)},
		Metrics:        metricsserver.Options{BindAddress: f.metricsAddress},
	})
	f.must(err)
	f.must(addSupervisor(mgr, func(informers cache.Cache, namespace string) source.Source {
		return observed{newSource(informers, namespace), f.contexts}
	}))
	f.client = mgr.GetClient()

	done := make(chan error, 1)
	go func() { done <- mgr.Start(t.Context()) }()
	t.Cleanup(func() { f.must(<-done) })
	informer, err := mgr.GetCache().GetInformer(t.Context(), newWidget())
	f.must(err)
	f.informer = informer.(toolscache.SharedIndexInformer)
	f.eventually("the supervisor has synced", func() bool { return f.informer.HasSynced() && f.handlers() == 1 })
	return f
}

// comeAndGo starts the namespace's controller, sees it work and stops it, several times.
func (f *fixture) comeAndGo(namespace string, times int) {
	ctx := f.t.Context()
	create := func(name string) *unstructured.Unstructured {
		widget := newWidget()
		widget.SetNamespace(namespace)
		widget.SetName(name)
		f.must(f.client.Create(ctx, widget))
		return widget
	}
	for i := range times {
		theSwitch, widget := create(switchName), create(fmt.Sprint("widget-", i))
		f.eventually("the controller annotates a widget", func() bool {
			f.must(f.client.Get(ctx, client.ObjectKeyFromObject(widget), widget))
			return widget.GetAnnotations()[seenAnnotation] == "true"
		})
		controllerCtx := <-f.contexts
		f.must(f.client.Delete(ctx, theSwitch))
		f.must(f.client.Delete(ctx, widget))
		f.eventually("the controller stops", func() bool { return controllerCtx.Err() != nil })
	}
}

func (f *fixture) handlers() int {
	status, err := toolscache.StatusOf(f.informer)
	f.must(err)
	return len(status.Handlers)
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.t.Helper()
	err := wait.PollUntilContextTimeout(f.t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		f.t.Fatalf("waiting until %s: %v", what, err)
	}
}

// widgetMapper stands in for discovery, which a server of custom resources alone lacks.
func widgetMapper(*rest.Config, *http.Client) (meta.RESTMapper, error) {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(widgetKind, meta.RESTScopeNamespace)
	return mapper, nil
}

// recorder notes requests for the widgets of all namespaces.
type recorder struct {
	f    *fixture
	next http.RoundTripper
}

func (r recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path == "/apis/example.com/v1/widgets" {
		r.f.mu.Lock()
		r.f.queries = append(r.f.queries, request.URL.Query())
		r.f.mu.Unlock()
	}
	return r.next.RoundTrip(request)
}

// observed is a source that reveals its controller's context.
type observed struct {
	source.Source
	contexts chan<- context.Context
}

func (o observed) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	o.contexts <- ctx
	return o.Source.Start(ctx, queue)
}
