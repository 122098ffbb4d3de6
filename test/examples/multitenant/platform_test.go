package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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
	t.Run("tenants come and go", func(t *testing.T) { tenantsComeAndGo(t, server) })
}

// A platform is an informer with a handler for each tenant.
type platform struct {
	informer cache.SharedIndexInformer
	client   *deafClient
	stays    []*stay
}

// A platform that lists and one that streams follow the same widgets, which take the server seconds to write.
func tenantsComeAndGo(t *testing.T, server *embedded.Server) {
	const (
		namespace = "platform"
		tenants   = 1000
		changed   = 100 // the first tenants' widgets
		stuck     = 1   // this tenant's handler blocks; its name is the start of others
	)
	ctx, widgets := t.Context(), server.Client().Resource(embedded.Widgets).Namespace(namespace)
	must(t, server.Load(ctx, tenants+1, func(i int) *unstructured.Unstructured {
		if i == tenants {
			return embedded.NewWidget(namespace, "unowned", 0)
		}
		return embedded.NewWidget(namespace, fmt.Sprintf("t%d.db", i), 0)
	}))
	stuckCtx, unstick := context.WithCancel(ctx)
	defer unstick()

	var platforms []*platform
	for _, mode := range []string{"list", "stream"} {
		p := &platform{client: &deafClient{ResourceInterface: widgets}}
		p.informer = newInformer(source{newSource(p.client), mode})
		go p.informer.RunWithContext(ctx)
		must(t, cache.WaitForSync(ctx, p.informer))
		if keys := p.informer.GetStore().ListKeys(); len(keys) != tenants || !slices.Contains(keys, "t1|"+namespace+"/db") {
			t.Fatalf("keys are %v, want one for each tenant and none for the unowned widget", keys)
		}
		for i := range tenants {
			var hold <-chan struct{}
			if i == stuck {
				hold = stuckCtx.Done()
			}
			p.stays = append(p.stays, join(t, view{p.informer, fmt.Sprint("t", i)}, hold))
		}
		// Even tenants leave.
		for i, s := range p.stays {
			if s.expect(t, "add db"); i%2 == 0 {
				s.leave()
			}
		}
		platforms = append(platforms, p)
	}

	var version string
	for i := range changed {
		widget, err := widgets.Patch(ctx, fmt.Sprintf("t%d.db", i), types.MergePatchType, []byte(`{"spec":{"size":2}}`), metav1.PatchOptions{})
		must(t, err)
		version = widget.GetResourceVersion()
	}
	// The even tenants come back, and then the changed widgets are deleted behind the watches' backs.
	for _, p := range platforms {
		must(t, cache.WaitForResourceVersion(ctx, p.informer, version))
		if backlog := backlogOf(t, p.informer, p.stays[stuck].tenant); backlog != 1 {
			t.Errorf("the stuck tenant holds %d events, of which 1 is its own", backlog)
		}
		for i := 0; i < tenants; i += 2 {
			p.stays = append(p.stays, join(t, view{p.informer, p.stays[i].tenant}, nil))
		}
		p.client.deafen()
	}
	unstick()
	for i := range changed {
		must(t, widgets.Delete(ctx, fmt.Sprintf("t%d.db", i), metav1.DeleteOptions{}))
	}

	for _, p := range platforms {
		must(t, cache.ForceRelist(p.informer))
		for i, s := range slices.Backward(p.stays) {
			switch tombstone := "tombstone " + key(s.tenant, namespace, "db"); {
			case i < tenants && i%2 == 0:
				s.expect(t, "add db")
			case i < changed:
				s.expect(t, "add db", "update db", tombstone)
			case i >= tenants && 2*(i-tenants) < changed:
				s.expect(t, "add db", tombstone)
			default:
				s.expect(t, "add db", "update db") // from the relist
			}
			s.leave()
		}
		eventually(func() bool {
			status, err := cache.StatusOf(p.informer)
			return err == nil && len(status.Handlers) == 0
		})
		cachetest.VerifyNoHandlers(t, p.informer)
	}
}

func backlogOf(t *testing.T, informer cache.SharedInformer, tenant string) int {
	status, err := cache.StatusOf(informer)
	must(t, err)
	i := slices.IndexFunc(status.Handlers, func(h cache.HandlerStatus) bool { return h.Scope.Value == tenant })
	if i < 0 {
		t.Fatalf("%s has no handler", tenant)
	}
	return status.Handlers[i].Backlog
}

// source streams its lists or does not.
type source struct {
	*cache.ListWatch
	mode string
}

func (s source) IsWatchListSemanticsUnSupported() bool { return s.mode == "list" }

// deafClient can lose the events of its open watches without telling the informer.
type deafClient struct {
	dynamic.ResourceInterface
	deafened atomic.Int32
}

func (c *deafClient) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	atOpening := c.deafened.Load()
	watcher, err := c.ResourceInterface.Watch(ctx, options)
	if err != nil {
		return nil, err
	}
	// A watch that is stopped may end with an error, which nobody would receive.
	return watch.Filter(watcher, func(e watch.Event) (watch.Event, bool) {
		return e, c.deafened.Load() == atOpening && e.Type != watch.Error
	}), nil
}

func (c *deafClient) deafen() { c.deafened.Add(1) }

// stay records what one tenant's handler is told.
type stay struct {
	tenant string
	leave  context.CancelFunc

	mu     sync.Mutex
	events []string
}

// join adds a handler, which waits for hold after each add if that is set.
func join(t *testing.T, v view, hold <-chan struct{}) *stay {
	ctx, leave := context.WithCancel(t.Context())
	s := &stay{tenant: v.tenant, leave: leave}
	_, err := v.AddEventHandler(ctx, "recorder", cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) {
			if s.record("add", obj); hold != nil {
				<-hold
			}
		},
		UpdateFunc: func(_, obj any) { s.record("update", obj) },
		DeleteFunc: func(obj any) { s.record("delete", obj) },
	})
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
