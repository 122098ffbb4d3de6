package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"example.com/reinform/cache"
	"example.com/reinform/cache/cachetest"
	"example.com/reinform/test/internal/embedded"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestPlatform(t *testing.T) {
	server := embedded.StartForTest(t)
	widgets := server.Client().Resource(embedded.Widgets)

	t.Run("tour", func(t *testing.T) {
		var out strings.Builder
		must(t, tour(t.Context(), widgets, &out))
		const want = `acme is told of acme.db
acme has 1 widget; default/db found: true
globex is told of globex.db
globex has 1 widget; default/db found: true
the platform holds 2 widgets
`
		if out.String() != want {
			t.Errorf("got:\n%s\nwant:\n%s", &out, want)
		}
	})
	for _, mode := range []string{"list", "stream"} {
		t.Run(mode, func(t *testing.T) { tenantsComeAndGo(t, server, mode) })
	}
}

func tenantsComeAndGo(t *testing.T, server *embedded.Server, mode string) {
	const tenants = 12 // enough for one name, t1, to be the start of others
	ctx, namespace := t.Context(), mode
	widgets := server.Client().Resource(embedded.Widgets).Namespace(namespace)
	must(t, server.Load(ctx, tenants+1, func(i int) *unstructured.Unstructured {
		if i == tenants {
			return embedded.NewWidget(namespace, "unowned", 0)
		}
		return embedded.NewWidget(namespace, fmt.Sprintf("t%d.db", i), 0)
	}))

	client := &deafClient{ResourceInterface: widgets}
	informer := newInformer(source{newSource(client), mode})
	go informer.RunWithContext(ctx)
	must(t, cache.WaitForSync(ctx, informer))
	if keys := informer.GetStore().ListKeys(); len(keys) != tenants || !slices.Contains(keys, "t1|"+namespace+"/db") {
		t.Fatalf("keys are %v, want one for each tenant and none for the unowned widget", keys)
	}

	stays := make([]*stay, tenants)
	for i := range stays {
		stays[i] = join(t, view{informer, fmt.Sprint("t", i)})
		stays[i].expect(t, "add db")
	}
	// Even tenants leave. All widgets change, and are then deleted behind the watch's back.
	var version string
	for i, s := range stays {
		if i%2 == 0 {
			s.leave()
		}
		widget, err := widgets.Patch(ctx, s.tenant+".db", types.MergePatchType, []byte(`{"spec":{"size":2}}`), metav1.PatchOptions{})
		must(t, err)
		version = widget.GetResourceVersion()
	}
	must(t, cache.WaitForResourceVersion(ctx, informer, version))
	client.deafen()
	must(t, widgets.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))
	must(t, cache.ForceRelist(informer))

	for i := 1; i < tenants; i += 2 {
		stays[i].expect(t, "add db", "update db", "tombstone "+key(stays[i].tenant, namespace, "db"))
		stays[i].leave()
	}
	for i := 0; i < tenants; i += 2 {
		stays[i].expect(t, "add db")
	}
	eventually(func() bool {
		status, err := cache.StatusOf(informer)
		return err == nil && len(status.Handlers) == 0
	})
	cachetest.VerifyNoHandlers(t, informer)
}

// source streams its lists or does not.
type source struct {
	*cache.ListWatch
	mode string
}

func (s source) IsWatchListSemanticsUnSupported() bool { return s.mode == "list" }

// deafClient can lose its watch without telling the informer.
type deafClient struct {
	dynamic.ResourceInterface

	mu      sync.Mutex
	current watch.Interface
	deaf    bool
}

func (c *deafClient) Watch(ctx context.Context, options metav1.ListOptions) (watcher watch.Interface, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.deaf && options.SendInitialEvents == nil {
		return watch.NewFake(), nil
	}
	c.current, err = c.ResourceInterface.Watch(ctx, options)
	return c.current, err
}

// deafen ends the watch; those that resume it stay silent.
func (c *deafClient) deafen() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deaf = true
	c.current.Stop()
}

// stay records what one tenant's handler is told.
type stay struct {
	tenant string
	leave  context.CancelFunc

	mu     sync.Mutex
	events []string
}

func join(t *testing.T, v view) *stay {
	ctx, leave := context.WithCancel(t.Context())
	s := &stay{tenant: v.tenant, leave: leave}
	_, err := cache.AddContextEventHandlerWithOptions(ctx, v, cache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { s.record("add", obj) },
		UpdateFunc: func(_, obj any) { s.record("update", obj) },
		DeleteFunc: func(obj any) { s.record("delete", obj) },
	}, cache.HandlerOptions{})
	must(t, err)
	return s
}

// record drops only this tenant's prefix, so another's widget stands out.
func (s *stay) record(verb string, obj any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		s.events = append(s.events, "tombstone "+tombstone.Key)
		return
	}
	s.events = append(s.events, verb+" "+strings.TrimPrefix(obj.(metav1.Object).GetName(), s.tenant+"."))
}

func (s *stay) expect(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	eventually(func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		got = slices.Clone(s.events)
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		t.Fatalf("%s was told %q, want %q", s.tenant, got, want)
	}
}

// eventually waits for a while; the caller reports what it then finds.
func eventually(holds func() bool) {
	_ = wait.PollUntilContextTimeout(context.Background(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
