package bench

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/measure"
)

const objectsPerTenant = 5

func tenantName(i int) string { return "tenant-" + strconv.Itoa(i) }

func tenantObject(tenant, i, version int) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Namespace: tenantName(tenant), Name: "object-" + strconv.Itoa(i), ResourceVersion: strconv.Itoa(version),
	}}
}

// platform is an informer with a handler for each tenant, whose objects are in a namespace of its own.
type platform struct {
	b        *testing.B
	informer cache.SharedIndexInformer
	expected sync.WaitGroup // callbacks, of any tenant
}

func (p *platform) addHandler(namespace string) cache.ResourceEventHandlerRegistration {
	receive := func(obj any) {
		if got := obj.(*corev1.ConfigMap).Namespace; got != namespace {
			p.b.Errorf("%s got an object of %s", namespace, got)
		}
		p.expected.Done()
	}
	registration, err := addTenantHandler(p.informer, namespace, cache.ResourceEventHandlerFuncs{
		AddFunc: receive, UpdateFunc: func(_, obj any) { receive(obj) },
	})
	check(p.b, err)
	return registration
}

func BenchmarkTenants(b *testing.B) { tenantRounds(b, scaled(3000)) }

// tenantRounds measures one more handler's add and sync, and updates to tenants
// chosen at random. The store is filled directly, once every tenant has its
// handler: upstream would take a minute to pass each object by each filter.
func tenantRounds(b *testing.B, tenants int) {
	source := listed(0)
	p := &platform{b: b, informer: newInformer(source)}
	feed := source.Open()
	defer start(b, p.informer)()
	awaitSync(b, p.informer)
	for tenant := range tenants {
		awaitSync(b, p.addHandler(tenantName(tenant)))
	}
	for i := range tenants * objectsPerTenant {
		check(b, p.informer.GetStore().Add(tenantObject(i/objectsPerTenant, i%objectsPerTenant, 1)))
	}
	runtime.GC()

	random, version := rand.New(rand.NewPCG(1, 0)), 1
	var adding, updating measure.Meter
	for b.Loop() {
		names, added := make([]string, tenantAdds), make([]cache.ResourceEventHandlerRegistration, tenantAdds)
		for i := range names {
			names[i] = tenantName(random.IntN(tenants))
		}
		span(&adding, len(names), func(i int) {
			p.expected.Add(objectsPerTenant)
			added[i] = p.addHandler(names[i])
			<-added[i].HasSyncedChecker().Done()
			p.expected.Wait()
		})
		for _, registration := range added {
			check(b, p.informer.RemoveEventHandler(registration))
		}

		updates := make([]watch.Event, tenantUpdates)
		for i := range updates {
			version++
			updates[i] = watch.Event{Type: watch.Modified, Object: tenantObject(random.IntN(tenants), random.IntN(objectsPerTenant), version)}
		}
		updating.Span(len(updates), func() {
			p.expected.Add(len(updates))
			feed.Send(updates...)
			p.expected.Wait()
		})
	}
	adding.Report(b)
	b.ReportMetric(updating.CPU(), "update-cpu-ns")
}
