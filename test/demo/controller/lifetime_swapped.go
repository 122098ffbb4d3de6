//go:build swapped

package main

import (
	"context"
	"flag"

	"k8s.io/client-go/tools/cache"
)

var pageSize = flag.Int64("page-size", 250, "objects per page")

func configure(informer cache.SharedIndexInformer) error {
	return cache.SetPagePolicy(informer, cache.PagePolicy{Size: *pageSize})
}

func addHandler(ctx context.Context, informer cache.SharedIndexInformer, handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	return informer.AddContextEventHandlerWithOptions(ctx, handler, cache.HandlerOptions{})
}
