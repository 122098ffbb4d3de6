package main

import (
	"strings"

	"example.com/reinform/cache"
)

// view is all that one tenant may see of the shared informer. It is a
// cache.HandlerRegistry, so cache.AddContextEventHandlerWithOptions takes it
// and registers through its filter.
type view struct {
	informer cache.SharedIndexInformer
	tenant   string
}

func (v view) AddEventHandlerWithOptions(handler cache.ResourceEventHandler, options cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	return v.informer.AddEventHandlerWithOptions(cache.FilteringResourceEventHandler{FilterFunc: v.owns, Handler: handler}, options)
}

func (v view) RemoveEventHandler(registration cache.ResourceEventHandlerRegistration) error {
	return v.informer.RemoveEventHandler(registration)
}

func (v view) owns(obj any) bool {
	// A delete that a relist discovers arrives as a tombstone with the platform's key.
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		return strings.HasPrefix(tombstone.Key, v.tenant+"|")
	}
	tenant, _, _ := tenantOf(obj)
	return tenant == v.tenant
}

// Get finds a widget by the name that the tenant knows it by.
func (v view) Get(namespace, name string) (obj any, exists bool, err error) {
	return v.informer.GetStore().GetByKey(key(v.tenant, namespace, name))
}

// List returns the tenant's widgets.
func (v view) List() ([]any, error) {
	return v.informer.GetIndexer().ByIndex(byTenant, v.tenant)
}
