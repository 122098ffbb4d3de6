// Command controller stands for a third party's program: it uses only upstream's API. It runs a
// typed, a dynamic and a metadata informer for widgets, and the same for their definitions, until its
// input ends. Each has its name as its user agent, and prints that before each thing that it sees.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

var (
	host      = flag.String("host", "", "URL of the server")
	namespace = flag.String("namespace", "", "namespace of the widgets")
)

func main() {
	flag.Parse()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	start(ctx, schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"},
		*namespace, &Widget{}, &WidgetList{})
	start(ctx, schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"},
		metav1.NamespaceAll, &CustomResourceDefinition{}, &CustomResourceDefinitionList{})
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func start(ctx context.Context, resource schema.GroupVersionResource, namespace string, example, list runtime.Object) {
	for flavor, construct := range map[string]func(*rest.Config) cache.SharedInformer{
		"typed": func(config *rest.Config) cache.SharedInformer {
			client := typedClient(config, resource.GroupVersion(), example, list)
			return cache.NewSharedInformer(cache.NewListWatchFromClient(client, resource.Resource, namespace, fields.Everything()), example, 0)
		},
		"dynamic": func(config *rest.Config) cache.SharedInformer {
			return dynamicinformer.NewFilteredDynamicSharedInformerFactory(dynamic.NewForConfigOrDie(config), 0, namespace, nil).ForResource(resource).Informer()
		},
		"metadata": func(config *rest.Config) cache.SharedInformer {
			return metadatainformer.NewFilteredSharedInformerFactory(metadata.NewForConfigOrDie(config), 0, namespace, nil).ForResource(resource).Informer()
		},
	} {
		name := flavor + "-" + resource.Resource
		run(ctx, name, construct(&rest.Config{Host: *host, UserAgent: name, QPS: -1}))
	}
}

func typedClient(config *rest.Config, version schema.GroupVersion, types ...runtime.Object) *rest.RESTClient {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(version, types...)
	metav1.AddToGroupVersion(scheme, version)
	config.APIPath, config.GroupVersion = "/apis", &version
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	must(err)
	return client
}

func run(ctx context.Context, name string, informer cache.SharedInformer) {
	registration, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { fmt.Println(name, "add", describe(obj)) },
		UpdateFunc: func(old, obj any) { fmt.Println(name, "update", describe(old), "to", describe(obj)) },
		DeleteFunc: func(obj any) { fmt.Println(name, "delete", describe(obj)) },
	})
	must(err)
	must(informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) { fmt.Println(name, "error", err) }))
	go informer.RunWithContext(ctx)
	go func() {
		if cache.WaitForCacheSync(ctx.Done(), registration.HasSynced) {
			fmt.Println(name, "synced", len(informer.GetStore().List()))
		}
	}()
}

func describe(obj any) string {
	switch obj := obj.(type) {
	case cache.DeletedFinalStateUnknown:
		return describe(obj.Obj)
	case *Widget:
		return fmt.Sprintf("%s=%d", obj.Name, obj.Spec.Replicas)
	case metav1.Object:
		return obj.GetName()
	}
	return fmt.Sprintf("%T", obj)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
