package corpus

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Unrelated is pods that are shaped like a [Cluster]'s, but in which each string, number and key of a
// map is random, in each version anew. Only a pod's name, namespace and UID last. A server would
// refuse them.
type Unrelated struct{ shapes *Cluster }

func NewUnrelated(seed uint64, pods int) *Unrelated { return &Unrelated{NewCluster(seed, pods)} }

func (u *Unrelated) Len() int { return u.shapes.Len() }

func (u *Unrelated) Object(index, version int) runtime.Object { return u.Pod(index, version) }

func (u *Unrelated) Pod(index, version int) *corev1.Pod {
	pod := u.shapes.Pod(index, version)
	kind, identity := pod.TypeMeta, pod.ObjectMeta
	scramble(reflect.ValueOf(pod), newRandom(u.shapes.seed, "unrelated", index, version))
	pod.TypeMeta = kind
	pod.Name, pod.Namespace, pod.UID, pod.ResourceVersion = identity.Name, identity.Namespace, identity.UID, identity.ResourceVersion
	return pod
}

// scramble replaces each value that is set with a random one of about its size.
func scramble(v reflect.Value, r random) {
	if v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(r.suffix(max(v.Len(), 6)))
	case reflect.Int32, reflect.Int64:
		v.SetInt(int64(r.Int32()))
	case reflect.Pointer:
		scramble(v.Elem(), r)
	case reflect.Slice:
		for i := range v.Len() {
			scramble(v.Index(i), r)
		}
	case reflect.Map:
		scrambled := reflect.MakeMap(v.Type())
		for range v.Len() {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			key.SetString(r.suffix(20))
			if value.Kind() == reflect.String {
				value.SetString(r.suffix(24))
			} else {
				value.Set(reflect.ValueOf(resource.NewQuantity(int64(r.Int32()), resource.DecimalSI)).Elem())
			}
			scrambled.SetMapIndex(key, value)
		}
		v.Set(scrambled)
	case reflect.Struct:
		switch value := v.Addr().Interface().(type) {
		case *metav1.Time:
			*value = r.moment()
		case *intstr.IntOrString:
			*value = intstr.FromInt32(r.Int32())
		case *metav1.FieldsV1:
			*value = *managedBy("", "", "", metav1.Time{}, leaves(r.suffix(len(value.String())))).FieldsV1
		default:
			for i := range v.NumField() {
				scramble(v.Field(i), r)
			}
		}
	}
}
