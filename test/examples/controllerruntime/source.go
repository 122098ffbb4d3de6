package main

import (
	"context"

	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// A sourceFunc returns a source of the widgets in one namespace.
type sourceFunc func(informers cache.Cache, namespace string) source.Source

// scopedSource is a sourceFunc whose handler ends with its controller. The
// handler of source.Kind stays registered for as long as the informer runs.
func scopedSource(informers cache.Cache, namespace string) source.Source {
	// A controller starts its sources with the context that it runs under.
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		informer, err := informers.GetInformer(ctx, newWidget()) // waits for it to sync
		if err != nil {
			return err
		}
		enqueue := func(obj any) {
			if name, err := toolscache.DeletionHandlingObjectToName(obj); err == nil && name.Namespace == namespace {
				queue.Add(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: name.Namespace, Name: name.Name}})
			}
		}
		_, err = toolscache.AddContextEventHandlerWithOptions(ctx, informer, toolscache.ResourceEventHandlerFuncs{
			AddFunc:    enqueue,
			UpdateFunc: func(_, obj any) { enqueue(obj) },
			DeleteFunc: enqueue,
		}, toolscache.HandlerOptions{})
		return err
	})
}
