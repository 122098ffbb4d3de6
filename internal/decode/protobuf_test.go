package decode

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1beta1 "k8s.io/apimachinery/pkg/apis/meta/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
)

func TestProtobufIsTaken(t *testing.T) {
	seeds := seedReplies(t)
	for _, client := range []runtime.NegotiatedSerializer{typedClient, convertingClient} {
		if got := compareWatch(t, client, seeds[3]); got != (counts{taken: 3}) {
			t.Errorf("%+v for a watch", got)
		}
		for _, into := range []runtime.Object{nil, &corev1.PodList{}} {
			if got := compareList(t, client, seeds[4], into); got != (counts{taken: 2}) {
				t.Errorf("%+v for a list into %T", got, into)
			}
		}
	}
}

// unregisteredPods decodes as a PodList does, and is not given a kind.
type unregisteredPods struct{ corev1.PodList }

func (l unregisteredPods) DeepCopyObject() runtime.Object { return &l }

func TestProtobufIntoUnregisteredType(t *testing.T) {
	compareList(t, bareClient{typedClient}, seedReplies(t)[4], &unregisteredPods{})
}

// This list has its metadata in the field where others have their items.
func TestProtobufListWithOtherNumbers(t *testing.T) {
	raw, _ := (&metav1beta1.PartialObjectMetadataList{}).Marshal()
	r := reply{protobuf: true, body: encodeEnvelope(runtime.TypeMeta{}, raw)}
	if got := compareList(t, typedClient, r, &metav1beta1.PartialObjectMetadataList{}); got.declined != 0 {
		t.Errorf("%+v", got)
	}
	compareList(t, typedClient, reply{protobuf: true, body: encode(t, runtime.ContentTypeProtobuf, &corev1.PodList{})}, nil)
}

func TestProtobufTypeMayKeepItsBytes(t *testing.T) {
	var objects [][]byte
	for i := range 50 {
		objects = append(objects, encodeEnvelope(runtime.TypeMeta{APIVersion: testGroup.String(), Kind: "Greedy"}, []byte{byte(i)}))
	}
	if got := compareWatch(t, typedClient, reply{protobuf: true, body: protobufWatch(t, objects...)}); got.taken != 50 {
		t.Errorf("%+v", got)
	}
}

func TestOddProtobuf(t *testing.T) {
	pod := encode(t, runtime.ContentTypeProtobuf, &corev1.Pod{Spec: corev1.PodSpec{NodeName: "n"}})
	objects := [][]byte{
		nil, []byte(protobufPrefix), pod[len(protobufPrefix):], []byte(podJSON),
		slices.Concat(pod, []byte("\x0a\x06\x12\x04Node")),                              // a second typeMeta, which is merged
		slices.Concat(pod, []byte("\x12\x00")),                                          // a second object
		slices.Concat(pod, []byte("\x28\x01")),                                          // an unknown field
		slices.Concat(pod, []byte("\x10\x01")),                                          // a wrong wire type
		[]byte(protobufPrefix + "\x0a\x09\x0a\x02v1\x12\x03Pod"),                        // no object
		[]byte(protobufPrefix + "\x0a\x89\x80\x00\x0a\x02v1\x12\x03Pod"),                // a length with padding
		[]byte(protobufPrefix + "\x0a\xff\xff\xff\xff\xff\xff\xff\xff\x7f"),             // a length beyond the data
		slices.Concat([]byte(protobufPrefix+"\x0a\x01\xff"), pod[len(protobufPrefix):]), // a broken typeMeta before a good one
		encodeEnvelope(runtime.TypeMeta{Kind: "Pod"}, nil),
		encodeEnvelope(runtime.TypeMeta{APIVersion: "a/b/c", Kind: "Pod"}, nil),
		encodeEnvelope(runtime.TypeMeta{APIVersion: testGroup.String(), Kind: "Widget"}, nil),
	}
	for end := range pod {
		objects = append(objects, pod[:end])
	}
	for _, object := range objects {
		compareEverywhere(t, reply{protobuf: true, body: object})
		compareWatch(t, typedClient, reply{protobuf: true, body: protobufWatch(t, pod, object, pod), readSize: 5})
	}
}
