//go:build !swapped

package bench

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
)

// The operations in a round, enough to outweigh the cost of measuring it.
const tenantAdds, tenantUpdates = 10, 100

func addTenantHandler(informer cache.SharedIndexInformer, namespace string, handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	return informer.AddEventHandler(cache.FilteringResourceEventHandler{
		FilterFunc: func(obj any) bool { return obj.(*corev1.ConfigMap).Namespace == namespace },
		Handler:    handler,
	})
}
