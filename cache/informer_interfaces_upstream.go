//go:build reinform_upstream_interfaces

package cache

// addedMethods is what SharedIndexInformer has beyond client-go's: nothing, in this interface set.
type addedMethods interface{}
