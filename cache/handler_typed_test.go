//go:build !before_v37

package cache_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"example.com/reinform/cache"
)

func TestStatusSeesThroughTheTypedView(t *testing.T) {
	bothModes(t, func(r *rig) {
		informer := r.running()
		typed := cache.NewTypedSharedIndexInformer[*corev1.ConfigMap](informer)
		at := func(place string) func(cache.ResourceEventHandlerRegistration, error) {
			return func(_ cache.ResourceEventHandlerRegistration, err error) {
				r.must(err)
				handlers := r.status(informer).Handlers
				r.expect("registered at", []string{handlers[len(handlers)-1].RegisteredAt}, place)
			}
		}
		at(here())(cache.AddContextEventHandlerWithOptions(r.Context(), typed, new(recorder), cache.HandlerOptions{}))
		at(here())(typed.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[*corev1.ConfigMap]{}))
	})
}
