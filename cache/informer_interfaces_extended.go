//go:build !reinform_upstream_interfaces

package cache

import "context"

// addedMethods is what SharedIndexInformer has beyond client-go's.
type addedMethods interface {
	// AddContextEventHandlerWithOptions registers a handler that is removed when ctx
	// ends, and that logs to the logger of ctx unless options has one. Otherwise it is
	// AddEventHandlerWithOptions. The function [AddContextEventHandlerWithOptions] says
	// more, and also works on wrappers and fakes that lack this method.
	AddContextEventHandlerWithOptions(ctx context.Context, handler ResourceEventHandler, options HandlerOptions) (ResourceEventHandlerRegistration, error)
}
