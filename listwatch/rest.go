package listwatch

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
)

// A Getter starts GET requests, as a REST client does.
type Getter interface {
	Get() *rest.Request
}

// FromClient returns a ListWatch for one resource in one namespace, or in all if namespace is
// empty. tweak may edit the options of each request. All four functions are set.
func FromClient(client Getter, resource, namespace string, tweak func(*metav1.ListOptions)) *ListWatch {
	request := func(options metav1.ListOptions) *rest.Request {
		tweak(&options)
		return client.Get().Namespace(namespace).Resource(resource).VersionedParams(&options, metav1.ParameterCodec)
	}
	aware := ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return request(options).Do(ctx).Get()
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.Watch = true
			return request(options).Watch(ctx)
		},
	}
	// Callers wrap the older functions, so those are set too.
	both := aware
	both.ListFunc, both.WatchFunc = aware.List, aware.Watch
	return &both
}
