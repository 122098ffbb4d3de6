// Command multitenant is a platform in the manner of kcp: one informer holds
// every tenant's widgets under keys that name the tenant, and each tenant has a
// view of it whose handlers are scoped to the tenant and end when it leaves.
//
// It starts an API server on loopback and shows two tenants come and go. In a
// swapped module, import k8s.io/client-go/tools/cache for the same API.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"example.com/reinform/cache"
	"example.com/reinform/test/internal/embedded"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	server, err := embedded.Start(ctx)
	if err == nil {
		err = errors.Join(tour(ctx, server.Client().Resource(embedded.Widgets), os.Stdout), server.Stop())
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func tour(ctx context.Context, widgets dynamic.NamespaceableResourceInterface, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	informer := newInformer(newSource(widgets))
	go informer.RunWithContext(ctx)
	if err := cache.WaitForSync(ctx, informer); err != nil {
		return err
	}
	for _, tenant := range []string{"acme", "globex"} {
		widget, err := widgets.Namespace("default").Create(ctx, embedded.NewWidget("default", tenant+".db", 0), metav1.CreateOptions{})
		if err != nil {
			return err
		}
		if err := cache.WaitForResourceVersion(ctx, informer, widget.GetResourceVersion()); err != nil {
			return err
		}
		if err := visit(ctx, view{informer, tenant}, out); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "the platform holds", len(informer.GetStore().ListKeys()), "widgets")
	return nil
}

// visit is one tenant's stay. Its handler ends with it.
func visit(ctx context.Context, v view, out io.Writer) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	registration, err := v.AddEventHandler(ctx, "greeter", cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { fmt.Fprintln(out, v.tenant, "is told of", obj.(metav1.Object).GetName()) },
	})
	if err != nil {
		return err
	}
	if !cache.WaitForCacheSync(ctx.Done(), registration.HasSynced) {
		return ctx.Err()
	}
	own, err := v.List()
	if err != nil {
		return err
	}
	_, found, err := v.Get("default", "db")
	fmt.Fprintf(out, "%s has %d widget; default/db found: %t\n", v.tenant, len(own), found)
	return err
}
