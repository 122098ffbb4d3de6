package main

import (
	"context"

	"example.com/reinform/cache"
)

// view is all that one tenant may see of the shared informer.
type view struct {
	informer cache.SharedIndexInformer
	tenant   string
}

// AddEventHandler tells handler of the tenant's widgets until ctx ends. It fails,
// and shows nothing, if the informer is one that would ignore the scope.
func (v view) AddEventHandler(ctx context.Context, name string, handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	return cache.AddContextEventHandlerWithOptions(ctx, v.informer, handler, cache.HandlerOptions{
		Name:  name,
		Scope: cache.Scope{Index: byTenant, Value: v.tenant},
	})
}

// Get finds a widget by the name that the tenant knows it by.
func (v view) Get(namespace, name string) (obj any, exists bool, err error) {
	return v.informer.GetStore().GetByKey(key(v.tenant, namespace, name))
}

// List returns the tenant's widgets.
func (v view) List() ([]any, error) {
	return v.informer.GetIndexer().ByIndex(byTenant, v.tenant)
}
