//go:build !reinform_upstream_interfaces

package cache

import "context"

// addedMethods is what SharedIndexInformer has beyond client-go's.
type addedMethods interface {
	// AddContextEventHandlerWithOptions is the function of that name, applied to this informer.
	AddContextEventHandlerWithOptions(ctx context.Context, handler ResourceEventHandler, options HandlerOptions) (ResourceEventHandlerRegistration, error)
}
