package load

import (
	"bytes"
	"math/rand/v2"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/test/internal/corpus"
)

// Encoder writes a route's objects as an API server does: a custom resource has
// its keys in alphabetical order, and the items of a list of pods have no kind.
// It panics on an error, since it makes all of its input itself.
type Encoder struct {
	set    corpus.Set
	format runtime.SerializerInfo
}

// NewEncoder returns an encoder for n objects.
func NewEncoder(route Route, n int) *Encoder {
	format, _ := runtime.SerializerInfoForMediaType(codecs().SupportedMediaTypes(), route.MediaType)
	return &Encoder{route.Generate(n), format}
}

func (e *Encoder) object(index, version int) runtime.Object {
	object := e.set.Object(index, version)
	if _, custom := object.(*corpus.Workflow); custom {
		return corpus.Unstructured(object)
	}
	return object
}

func (e *Encoder) encode(object runtime.Object) []byte {
	data, err := runtime.Encode(e.format.Serializer, object)
	utilruntime.Must(err)
	return data
}

func (e *Encoder) event(kind watch.EventType, object runtime.Object) []byte {
	var frame bytes.Buffer
	event := &metav1.WatchEvent{Type: string(kind), Object: runtime.RawExtension{Raw: e.encode(object)}}
	utilruntime.Must(e.format.StreamSerializer.Encode(event, e.format.StreamSerializer.NewFrameWriter(&frame)))
	return frame.Bytes()
}

func (e *Encoder) listVersion() string { return strconv.Itoa(e.set.Len()) }

// List returns the body of a list of all the objects.
func (e *Encoder) List() []byte {
	pods, custom := &corev1.PodList{}, &unstructured.UnstructuredList{}
	for i := range e.set.Len() {
		switch object := e.object(i, 0).(type) {
		case *corev1.Pod:
			object.TypeMeta = metav1.TypeMeta{}
			pods.Items = append(pods.Items, *object)
		case *unstructured.Unstructured:
			custom.Items = append(custom.Items, *object)
		}
	}
	var list metav1.ListInterface = pods
	if len(custom.Items) > 0 {
		list = custom
	}
	list.SetResourceVersion(e.listVersion())
	kind := e.set.Object(0, 0).GetObjectKind().GroupVersionKind()
	kind.Kind += "List"
	list.(runtime.Object).GetObjectKind().SetGroupVersionKind(kind)
	return e.encode(list.(runtime.Object))
}

// Stream passes to send, one by one, the events of a streaming list.
func (e *Encoder) Stream(send func(event []byte)) {
	for i := range e.set.Len() {
		send(e.event(watch.Added, e.object(i, 0)))
	}
	end := metav1.ObjectMeta{ResourceVersion: e.listVersion(), Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}}
	switch first := e.set.Object(0, 0).(type) {
	case *corev1.Pod:
		send(e.event(watch.Bookmark, &corev1.Pod{TypeMeta: first.TypeMeta, ObjectMeta: end}))
	case *corpus.Workflow:
		send(e.event(watch.Bookmark, &corpus.Workflow{TypeMeta: first.TypeMeta, ObjectMeta: end}))
	}
}

// Updates passes to send an update of each object to a version, which is 1 or
// more. The order is random, so that neighbours are seldom of one workload.
func (e *Encoder) Updates(version int, send func(event []byte)) {
	for sent, i := range rand.New(rand.NewPCG(seed, uint64(version))).Perm(e.set.Len()) {
		object := e.object(i, version)
		object.(metav1.Object).SetResourceVersion(strconv.Itoa(version*e.set.Len() + sent + 1))
		send(e.event(watch.Modified, object))
	}
}

// Expired returns the event that makes a client list again.
func (e *Encoder) Expired() []byte {
	status := apierrors.NewResourceExpired("too old resource version").ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return e.event(watch.Error, &status)
}
