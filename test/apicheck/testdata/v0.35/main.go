// A program for client-go v0.35, whose own types have only that release's methods.
package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/cache/synctrack"
	fcache "k8s.io/client-go/tools/cache/testing"
)

type registration struct{}

func (registration) HasSynced() bool { return true }

type controller struct{ registration }

func (controller) Run(<-chan struct{})             {}
func (controller) RunWithContext(context.Context)  {}
func (controller) LastSyncResourceVersion() string { return "" }

type store struct{ cache.ReflectorStore }

func (store) List() []any                        { return nil }
func (store) ListKeys() []string                 { return nil }
func (store) Get(any) (any, bool, error)         { return nil, false, nil }
func (store) GetByKey(string) (any, bool, error) { return nil, false, nil }

type queue struct {
	cache.ReflectorStore
	registration
}

func (queue) Pop(cache.PopProcessFunc) (any, error) { return nil, cache.ErrFIFOClosed }
func (queue) PopBatch(cache.ProcessBatchFunc) error { return cache.ErrFIFOClosed }
func (queue) Close()                                {}

var (
	_ cache.ResourceEventHandlerRegistration = registration{}
	_ cache.Controller                       = controller{}
	_ cache.Store                            = store{}
	_ cache.QueueWithBatch                   = queue{}
)

func configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	source := fcache.NewFakeControllerSource()
	source.Add(configMap("listed"))
	informer := cache.NewSharedIndexInformer(source, &corev1.ConfigMap{}, 0, nil)

	added := make(chan string, 2)
	handler := cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { added <- obj.(*corev1.ConfigMap).Name }}
	registered := must(cache.AddContextEventHandlerWithOptions(ctx, informer, handler, cache.HandlerOptions{}))
	check(cache.SetPagePolicy(informer, cache.PagePolicy{Size: 10}))
	go informer.RunWithContext(ctx)
	tracker := synctrack.SingleFileTracker{UpstreamHasSynced: registered.HasSynced}
	synced := cache.WaitForCacheSync(ctx.Done(), tracker.HasSynced)

	injected := cache.Deltas{{Type: cache.Added, Object: configMap("injected")}}
	check(informer.(interface{ HandleDeltas(any, bool) error }).HandleDeltas(injected, false))
	fmt.Println(synced, <-added, <-added, len(informer.GetStore().List()), must(cache.StatusOf(informer)).LastError)
}
