package load

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"

	"example.com/reinform/test/internal/corpus"
)

const (
	seed = 1
	// runsPerTemplate is how many generated workflows share a template, on average.
	runsPerTemplate = 60
)

// A Route is a kind of generated object, and the way by which it reaches an informer.
type Route struct {
	Generate  func(n int) corpus.Set
	Resource  schema.GroupVersionResource
	Example   runtime.Object // if it is unstructured, the client is the dynamic one
	MediaType string
}

var podResource = corev1.SchemeGroupVersion.WithResource("pods")

// The routes that the benchmarks take.
var (
	JSONPods              = Route{pods, podResource, &corev1.Pod{}, runtime.ContentTypeJSON}
	ProtobufPods          = Route{pods, podResource, &corev1.Pod{}, runtime.ContentTypeProtobuf}
	UnstructuredPods      = Route{pods, podResource, &unstructured.Unstructured{}, runtime.ContentTypeJSON}
	UnrelatedPods         = Route{unrelatedPods, podResource, &corev1.Pod{}, runtime.ContentTypeProtobuf}
	TypedWorkflows        = Route{workflows, corpus.WorkflowResource, &corpus.Workflow{}, runtime.ContentTypeJSON}
	UnstructuredWorkflows = Route{workflows, corpus.WorkflowResource, &unstructured.Unstructured{}, runtime.ContentTypeJSON}
)

func pods(n int) corpus.Set          { return corpus.NewCluster(seed, n) }
func unrelatedPods(n int) corpus.Set { return corpus.NewUnrelated(seed, n) }
func workflows(n int) corpus.Set     { return corpus.NewWorkflows(seed, n, max(n/runsPerTemplate, 1)) }

func codecs() runtime.NegotiatedSerializer {
	scheme := runtime.NewScheme()
	utilruntime.Must(corev1.AddToScheme(scheme))
	utilruntime.Must(corpus.AddToScheme(scheme))
	return serializer.NewCodecFactory(scheme).WithoutConversion()
}

// TypedClient returns a client that is set up as a generated one is.
func (r Route) TypedClient(config *rest.Config) (*rest.RESTClient, error) {
	config = rest.CopyConfig(config)
	config.APIPath = "/apis"
	if r.Resource.Group == corev1.GroupName {
		config.APIPath = "/api"
	}
	config.ContentConfig = rest.ContentConfig{
		GroupVersion: new(r.Resource.GroupVersion()), ContentType: r.MediaType, NegotiatedSerializer: codecs(),
	}
	return rest.RESTClientFor(config)
}
