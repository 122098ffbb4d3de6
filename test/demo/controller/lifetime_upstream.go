//go:build !swapped

package main

import (
	"context"
	"flag"

	"k8s.io/client-go/tools/cache"
)

var removeByHand = flag.Bool("remove-by-hand", false, "remove each handler from a goroutine that waits for its context")

// configure keeps upstream's defaults: its informers have no page size to set.
func configure(cache.SharedIndexInformer) error { return nil }

func addHandler(ctx context.Context, informer cache.SharedIndexInformer, handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	registration, err := informer.AddEventHandler(handler)
	if err == nil && *removeByHand {
		go func() {
			<-ctx.Done()
			_ = informer.RemoveEventHandler(registration)
		}()
	}
	return registration, err
}
