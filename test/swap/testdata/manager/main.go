// This program holds controller-runtime's own SharedIndexInformer.
package main

import (
	"context"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache/informertest"
)

var _ = ctrl.NewManager

func main() {
	ctx := context.Background()
	informer, err := (&informertest.FakeInformers{}).FakeInformerFor(ctx, &corev1.Pod{})
	if err != nil {
		log.Fatal(err)
	}
	handler := cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { fmt.Printf("added %T\n", obj) }}
	if _, err := cache.AddContextEventHandlerWithOptions(ctx, informer, handler, cache.HandlerOptions{}); err != nil {
		log.Fatal(err)
	}
	informer.Add(&corev1.Pod{})
}
