package main

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

const (
	waveSize = 100
	// One controller in this many stops at its first widget, with any backlog unread.
	stopEarlyEvery = 10
)

// runWave runs the controllers of tenants first to end-1 side by side, and
// returns once all have stopped.
func runWave(ctx context.Context, informer cache.SharedIndexInformer, m *meter, first, end int) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stopAll := context.WithCancel(ctx)
	defer stopAll()

	var synced []cache.InformerSynced
	for i := first; i < end; i++ {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		c := &controller{tenant: fmt.Sprint("tenant-", i), store: informer.GetStore(), queue: workqueue.NewTyped[string]()}
		countCall := m.callCounter(ctx)
		registration, err := addHandler(ctx, informer, onChange(func(obj any) {
			countCall()
			c.enqueue(obj)
		}))
		if err != nil {
			return err
		}
		if i%stopEarlyEvery == 0 {
			c.reconciled = stop
		} else {
			synced = append(synced, registration.HasSynced)
		}
		workers.Go(func() { c.work(ctx) })
		m.controllers.Add(1)
	}
	if !cache.WaitForCacheSync(ctx.Done(), synced...) {
		return ctx.Err()
	}
	return nil
}

func onChange(changed func(obj any)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    changed,
		UpdateFunc: func(_, obj any) { changed(obj) },
		DeleteFunc: changed,
	}
}

// controller has the usual shape, a handler that queues keys and a worker that
// reads the cache, for the widgets in one tenant's namespace.
type controller struct {
	tenant     string
	store      cache.Store
	queue      workqueue.TypedInterface[string]
	reconciled func() // if set, called after each widget
}

func (c *controller) enqueue(obj any) {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		obj = tombstone.Obj
	}
	if widget, ok := obj.(*unstructured.Unstructured); ok && widget.GetNamespace() == c.tenant {
		c.queue.Add(cache.MetaObjectToName(widget).String())
	}
}

func (c *controller) work(ctx context.Context) {
	context.AfterFunc(ctx, c.queue.ShutDown)
	for {
		key, shutDown := c.queue.Get()
		if shutDown {
			return
		}
		if _, exists, _ := c.store.GetByKey(key); exists && c.reconciled != nil {
			c.reconciled()
		}
		c.queue.Done(key)
	}
}
