//go:build swapped

package bench

import "k8s.io/client-go/tools/cache"

// The operations in a round, enough to outweigh the cost of measuring it.
const tenantAdds, tenantUpdates = 1000, 10_000

func addTenantHandler(informer cache.SharedIndexInformer, namespace string, handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	return informer.AddEventHandlerWithOptions(handler, cache.HandlerOptions{
		Scope: cache.Scope{Index: cache.NamespaceIndex, Value: namespace},
	})
}
