package user

import (
	"context"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// newGeneratedInformer returns nil for a resource that this client-go does not know.
func newGeneratedInformer(t *testing.T, resource schema.GroupVersionResource, contentType string) cache.SharedInformer {
	informer, err := informers.NewSharedInformerFactory(kubernetes.NewForConfigOrDie(newConfig(t, contentType)), 0).ForResource(resource)
	if err != nil {
		return nil
	}
	return informer.Informer()
}

func generated(resource schema.GroupVersionResource, contentType string) source {
	return source{"generated " + contentType, func(t *testing.T) cache.SharedInformer {
		return start(t, newGeneratedInformer(t, resource, contentType))
	}, true, true}
}

func dynamicSource(resource schema.GroupVersionResource) source {
	return source{"dynamic", func(t *testing.T) cache.SharedInformer {
		return start(t, dynamicinformer.NewDynamicSharedInformerFactory(dynamic.NewForConfigOrDie(newConfig(t, "")), 0).ForResource(resource).Informer())
	}, true, true}
}

func metadataSource(resource schema.GroupVersionResource) source {
	return source{"metadata", func(t *testing.T) cache.SharedInformer {
		return start(t, metadatainformer.NewSharedInformerFactory(metadata.NewForConfigOrDie(newConfig(t, "")), 0).ForResource(resource).Informer())
	}, true, true}
}

func controllerRuntime(form string, scheme *runtime.Scheme, kind schema.GroupVersionKind, example client.Object) source {
	return source{"controller-runtime " + form, func(t *testing.T) cache.SharedInformer {
		mapper := meta.NewDefaultRESTMapper(nil) // a server of custom resources alone has no discovery
		mapper.Add(kind, meta.RESTScopeNamespace)
		informers, err := ctrlcache.New(newConfig(t, ""), ctrlcache.Options{Scheme: scheme, Mapper: mapper})
		must(t, err)
		example.GetObjectKind().SetGroupVersionKind(kind)
		informer, err := informers.GetInformer(context.Background(), example)
		must(t, err)
		var running sync.WaitGroup
		running.Go(func() {
			if err := informers.Start(t.Context()); err != nil {
				t.Error(err)
			}
		})
		t.Cleanup(running.Wait)
		return informer.(cache.SharedInformer)
	}, true, true}
}
