package user

import (
	"context"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

var pods = corev1.SchemeGroupVersion.WithResource("pods")

func applyPods(t *testing.T) {
	for i := range objects {
		apply(t, pods, "default", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod",
			"metadata": {"name": "object-%d", "annotations": {"text": "<é> \"😀\"\n\u2028"}},
			"spec": {"containers": [{"name": "c", "image": "image", "ports": [{"name": "http", "containerPort": 80}],
				"resources": {"limits": {"cpu": "500m", "memory": "1Gi"}},
				"livenessProbe": {"httpGet": {"port": "http"}}, "readinessProbe": {"tcpSocket": {"port": 80}}}]}}`, i))
	}
}

func TestPods(t *testing.T) {
	applyPods(t)
	withoutContext := source{name: "context.TODO", watch: true, start: func(t *testing.T) cache.SharedInformer {
		client := kubernetes.NewForConfigOrDie(newConfig(t, runtime.ContentTypeJSON)).CoreV1().Pods("")
		return start(t, cache.NewSharedInformer(&cache.ListWatch{
			ListFunc: func(options metav1.ListOptions) (runtime.Object, error) { return client.List(context.TODO(), options) },
			WatchFunc: func(options metav1.ListOptions) (watch.Interface, error) {
				return client.Watch(context.TODO(), options)
			},
		}, &corev1.Pod{}, 0))
	}}
	plain, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), runtime.ContentTypeJSON)
	custom := plain
	custom.Serializer = struct{ runtime.Serializer }{plain.Serializer}

	for _, s := range []source{
		generated(pods, runtime.ContentTypeJSON),
		generated(pods, runtime.ContentTypeProtobuf),
		dynamicSource(pods),
		metadataSource(pods),
		controllerRuntime("typed", scheme.Scheme, corev1.SchemeGroupVersion.WithKind("Pod"), &corev1.Pod{}),
		withoutContext,
		withSerializer("plain", runtime.NewSimpleNegotiatedSerializer(plain), true),
		withSerializer("custom", runtime.NewSimpleNegotiatedSerializer(custom), false),
		withSerializer("strict", serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).WithoutConversion(), false),
	} {
		s.check(t, pods)
	}
}

func withSerializer(name string, negotiated runtime.NegotiatedSerializer, taken bool) source {
	return source{name + " serializer", func(t *testing.T) cache.SharedInformer {
		config := newConfig(t, runtime.ContentTypeJSON)
		config.APIPath, config.GroupVersion, config.NegotiatedSerializer = "/api", &corev1.SchemeGroupVersion, negotiated
		client, err := rest.RESTClientFor(config)
		must(t, err)
		return start(t, cache.NewSharedInformer(cache.NewFilteredListWatchFromClient(client, "pods", "", func(*metav1.ListOptions) {}), &corev1.Pod{}, 0))
	}, taken, taken}
}

// TestEveryResource reads all that the server holds, mostly what it has made for itself.
func TestEveryResource(t *testing.T) {
	applyPods(t)
	apply(t, corev1.SchemeGroupVersion.WithResource("secrets"), "default",
		`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "secret"}, "data": {"binary": "AP8=", "empty": ""}}`)
	served, err := discovery.NewDiscoveryClientForConfigOrDie(newConfig(t, "")).ServerPreferredResources()
	must(t, err)
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, served))
	must(t, err)
	var sources []source
	for resource := range resources {
		sources = append(sources, dynamicSource(resource), metadataSource(resource))
		if newGeneratedInformer(t, resource, "") != nil {
			sources = append(sources, generated(resource, runtime.ContentTypeJSON), generated(resource, runtime.ContentTypeProtobuf))
		}
	}

	inBothModes(t, "all", func(t *testing.T, _ bool) {
		stores := func(enabled string) (stores []cache.Store) {
			t.Run("enabled="+enabled, func(t *testing.T) {
				t.Setenv(enabledVariable, enabled)
				var informers []cache.SharedInformer
				for _, s := range sources {
					informers = append(informers, s.start(t))
				}
				for _, informer := range informers {
					eventually(t, "an informer has synced", informer.HasSynced)
					stores = append(stores, informer.GetStore())
				}
			})
			return stores
		}
		taken := countTaken(t)
		stock, fast := stores("false"), stores("true")
		compared := 0
		for i := range min(len(stock), len(fast)) {
			compared += compareStores(t, stock[i], fast[i])
		}
		n := taken()
		if t.Logf("%d resources, %d objects compared, %d taken", len(resources), compared, n); compared < 100 || n < uint64(compared) {
			t.Error("that is too few")
		}
	})
}
