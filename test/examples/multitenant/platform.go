package main

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	"example.com/reinform/cache"
)

const byTenant = "tenant"

// The server keeps all tenants' widgets in one collection, each under the name
// "<tenant>.<name>". The tenant is part of the name because a key must not
// change during an object's life.
func tenantOf(obj any) (tenant, name string, ok bool) {
	widget, ok := obj.(metav1.Object)
	if !ok {
		return "", "", false
	}
	return strings.Cut(widget.GetName(), ".")
}

func key(tenant, namespace, name string) string {
	return tenant + "|" + namespace + "/" + name
}

// newSource returns a source for all tenants' widgets.
func newSource(widgets dynamic.ResourceInterface) *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return widgets.List(ctx, options)
		},
		WatchFuncWithContext: widgets.Watch,
	}
}

// newInformer returns the one informer that serves every tenant.
func newInformer(source cache.ListerWatcher) cache.SharedIndexInformer {
	return cache.NewSharedIndexInformerWithOptions(source, &unstructured.Unstructured{}, cache.SharedIndexInformerOptions{
		Filter: func(obj any) bool {
			_, _, owned := tenantOf(obj)
			return owned
		},
		KeyFunc: func(obj any) (string, error) {
			widget, ok := obj.(metav1.Object)
			if !ok {
				return "", fmt.Errorf("a %T is not a widget", obj)
			}
			tenant, name, _ := tenantOf(widget)
			return key(tenant, widget.GetNamespace(), name), nil
		},
		Indexers: cache.Indexers{byTenant: func(obj any) ([]string, error) {
			tenant, _, _ := tenantOf(obj)
			return []string{tenant}, nil
		}},
	})
}
