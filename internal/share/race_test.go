package share

import (
	"encoding/json"
	"fmt"
	"reflect"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// read does all that users take for reading. Much of it writes, so without sharing too an object can
// have only one such reader at a time.
func read(t *testing.T, obj runtime.Object, mark string) {
	_ = fmt.Sprintf("%v %+v", obj, obj)
	if _, err := json.Marshal(obj); err != nil {
		t.Error(err)
	}
	if copied := obj.DeepCopyObject(); !reflect.DeepEqual(obj, copied) || !equality.Semantic.DeepEqual(obj, copied) {
		t.Error("an object differs from its copy")
	}
	switch obj := obj.(type) {
	case *corev1.Pod:
		if _, err := obj.Marshal(); err != nil {
			t.Error(err)
		}
		obj.Spec.Volumes[0].EmptyDir.SizeLimit.AsDec()
		obj.Spec.Containers[0].Env[0].ValueFrom.ResourceFieldRef.Divisor.AsDec()
		obj.Spec.Containers[0].Resources.Limits.Memory().AsDec()
		if append(obj.Finalizers, mark)[1] != mark || append(obj.Spec.Tolerations, corev1.Toleration{Key: mark})[1].Key != mark {
			t.Error("another object's append came through")
		}
	case *unstructured.Unstructured:
		if append(obj.Object["metadata"].(map[string]any)["finalizers"].([]any), mark)[1] != mark {
			t.Error("another object's append came through")
		}
	}
	obj.GetObjectKind().SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind()) // as encoders do
}

func TestReadersDoNotRaceWithSharingOrEachOther(t *testing.T) {
	var readers sync.WaitGroup
	s := New()
	var previous [3]any
	for i := range 60 {
		pod := newPod(fmt.Sprint("pod-", i%3), "web")
		pod.Generation = int64(i / 12)
		obj := s.Share(pod, previous[i%3], 3).(runtime.Object)
		previous[i%3] = obj
		readers.Go(func() { read(t, obj, fmt.Sprint(i)) })
	}
	readers.Wait()
}

func TestReadersOfUnstructuredObjectsDoNotRace(t *testing.T) {
	var readers sync.WaitGroup
	s := New()
	var previous any
	for i := range 30 {
		u := toUnstructured(t, newPod(fmt.Sprint("pod-", i/3), "web"))
		metadata := u.Object["metadata"].(map[string]any)
		metadata["finalizers"] = append(make([]any, 0, 4), "web")
		obj := s.Share(u, previous, 3).(runtime.Object)
		previous = s.Share(u, nil, 3) // not obj: setting its kind races with any other reader of its map
		readers.Go(func() { read(t, obj, fmt.Sprint(i)) })
	}
	readers.Wait()
}

func TestWhatIsGivenMayBePublished(t *testing.T) {
	type summary struct {
		Metadata *metav1.ObjectMeta
		Spec     *corev1.PodSpec
		Guarded  any
	}
	s := New()
	shared(t, s, newPod("twin", "web"), nil) // so that there is something to put in each part's place
	published, guarded := newPod("a", "web"), &withLock{Labels: map[string]string{}}
	finalizers := published.Finalizers
	var readers sync.WaitGroup
	readers.Go(func() {
		if _, err := published.Marshal(); err != nil {
			t.Error(err)
		}
		guarded.Lock()
		defer guarded.Unlock()
		guarded.Labels["a"] = "b"
	})
	s.Share(published, published, many)
	s.Share(published, nil, many)
	s.Share(&published.Spec, published, many)
	s.Share(&summary{&published.ObjectMeta, &published.Spec, guarded}, nil, many)
	readers.Wait()
	if !same(published.Finalizers, finalizers) {
		t.Error("a published object was changed")
	}
}

func TestSharersAreIndependent(t *testing.T) {
	type neverSeen struct{ Next []*neverSeen }
	var informers sync.WaitGroup
	for range 4 {
		informers.Go(func() {
			s := New()
			a := s.Share(&neverSeen{[]*neverSeen{{}}}, nil, many).(*neverSeen)
			if b := s.Share(&neverSeen{[]*neverSeen{{}}}, nil, many).(*neverSeen); !same(a.Next, b.Next) {
				t.Error("nothing is shared")
			}
		})
	}
	informers.Wait()
}

func TestEncodingThePreviousVersionDoesNotRace(t *testing.T) {
	s, next := New(), newPod("a", "web")
	previous := s.Share(newPod("a", "web"), nil, many).(*corev1.Pod)
	var encoder sync.WaitGroup
	encoder.Go(func() { previous.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Encoded")) })
	if shared(t, s, next, previous).Kind != "Pod" {
		t.Error("the kind came from the previous version")
	}
	encoder.Wait()
}
