// Command controller is the program of the demo's second scene. It runs one
// short-lived controller for each tenant, all on one shared informer.
//
// The builds differ in one file: lifetime_upstream.go, or lifetime_swapped.go
// with the tag "swapped".
//
// It prints a line once all controllers have stopped, and a JSON report once its
// cache holds the object named by -last. It ends early if its input closes.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

var (
	kubeconfig = flag.String("kubeconfig", "", "how to reach the server")
	tenants    = flag.Int("tenants", 1000, "controllers to start and stop")
	last       = flag.String("last", "", "key of the object whose arrival ends the run")

	widgets = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}
)

func main() {
	flag.Parse()
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "controller:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		return err
	}
	config.QPS = -1
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	var m meter
	go m.sampleHeap(ctx)
	informer := cache.NewSharedIndexInformer(m.listWatch(client.Resource(widgets)), &unstructured.Unstructured{}, 0, cache.Indexers{})
	if err := configure(informer); err != nil {
		return err
	}
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return ctx.Err()
	}
	if err := m.settle(ctx); err != nil {
		return err
	}
	goroutines := runtime.NumGoroutine()

	for first := 0; first < *tenants; first += waveSize {
		if err := runWave(ctx, informer, &m, first, min(first+waveSize, *tenants)); err != nil {
			return err
		}
	}
	fmt.Println("stopped")

	err = wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(context.Context) (bool, error) {
		_, found, err := informer.GetStore().GetByKey(*last)
		return found, err
	})
	if err != nil {
		return err
	}
	if err := m.settle(ctx); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(m.report(informer.GetStore(), runtime.NumGoroutine()-goroutines))
}
