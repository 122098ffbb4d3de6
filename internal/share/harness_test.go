package share

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// many is a number of cached objects at which no test's parts are forgotten.
const many = 1 << 20

// shared is Share for a known type, and checks that the result is equal.
func shared[T any](t *testing.T, s *Sharer, obj T, previous any) T {
	t.Helper()
	result := s.Share(obj, previous, many).(T)
	if !reflect.DeepEqual(result, obj) {
		t.Fatalf("sharing turned\n%+v\ninto\n%+v", obj, result)
	}
	return result
}

// same reports whether two pointers, slices or maps refer to one piece of memory.
func same(a, b any) bool { return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer() }

// newPod returns a pod whose slices have spare capacity, and whose quantities have not been printed yet.
func newPod(name, workload string) *corev1.Pod {
	quantity := func() resource.Quantity { return *resource.NewQuantity(5<<20, resource.BinarySI) }
	return &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: map[string]string{"app": workload}, Finalizers: append(make([]string, 0, 4), workload),
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: workload, Time: &metav1.Time{Time: time.Unix(1e9, 0)}}},
		},
		Spec: corev1.PodSpec{
			NodeSelector: map[string]string{"app": workload},
			Tolerations:  append(make([]corev1.Toleration, 0, 4), corev1.Toleration{Key: workload, TolerationSeconds: ptr.To[int64](300)}),
			Volumes:      []corev1.Volume{{VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{SizeLimit: ptr.To(quantity())}}}},
			Containers: []corev1.Container{{
				Name: workload, Args: append(make([]string, 0, 4), "--name="+workload),
				Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: quantity()}},
				Env:       []corev1.EnvVar{{ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Divisor: quantity()}}}},
			}},
		},
		Status: corev1.PodStatus{PodIPs: []corev1.PodIP{{IP: fmt.Sprint("address of ", name)}}},
	}
}

func toUnstructured(t *testing.T, obj runtime.Object) *unstructured.Unstructured {
	t.Helper()
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		t.Fatal(err)
	}
	return &unstructured.Unstructured{Object: content}
}
