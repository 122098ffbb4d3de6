// Command operator is the program of the demo's first scene: an ordinary
// controller of workflows, with one informer, one handler and one worker. It
// knows nothing of reinform, and is the same in every build.
//
// It prints a JSON report once its handler has synced, and another once a relist
// has brought an update of each object. It ends early if its input closes.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/workqueue"
)

var (
	kubeconfig = flag.String("kubeconfig", "", "how to reach the server")

	workflows = schema.GroupVersionResource{Group: "corpus.example.com", Version: "v1", Resource: "workflows"}
)

func main() {
	flag.Parse()
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "operator:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	informer, err := newInformer()
	if err != nil {
		return err
	}
	queue := workqueue.NewTyped[string]()
	context.AfterFunc(ctx, queue.ShutDown)
	enqueue := func(obj any) { queue.Add(cache.MetaObjectToName(obj.(metav1.Object)).String()) }
	go work(queue, informer.GetStore())
	var updates atomic.Int64
	registration, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: enqueue,
		UpdateFunc: func(_, obj any) {
			enqueue(obj)
			updates.Add(1)
		},
	})
	if err != nil {
		return err
	}
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), registration.HasSynced) {
		return ctx.Err()
	}
	var m meter
	reports, synced := json.NewEncoder(os.Stdout), m.report(informer.GetStore())
	if err := reports.Encode(synced); err != nil {
		return err
	}
	if !cache.WaitForCacheSync(ctx.Done(), func() bool { return updates.Load() >= int64(len(synced.Cached)) }) {
		return ctx.Err()
	}
	return reports.Encode(m.report(informer.GetStore()))
}

// work looks each workflow up, and leaves out what a real controller then does with it.
func work(queue workqueue.TypedInterface[string], store cache.Store) {
	for {
		key, shutDown := queue.Get()
		if shutDown {
			return
		}
		_, _, _ = store.GetByKey(key)
		queue.Done(key)
	}
}

func newInformer() (cache.SharedIndexInformer, error) {
	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	resource := client.Resource(workflows)
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return resource.List(ctx, options)
		},
		WatchFuncWithContext: resource.Watch,
	}
	return cache.NewSharedIndexInformer(source, &unstructured.Unstructured{}, 0, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}), nil
}
