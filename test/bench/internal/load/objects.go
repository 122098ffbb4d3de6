// Package load supplies the benchmarks with objects, sources and handlers. A
// Source hands an informer objects that are made already. A Wire hands a real
// REST client the bytes that an Encoder makes of a Route's generated objects.
package load

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// Namespaces is the number of namespaces that objects are spread over.
const Namespaces = 1000

// Namespace returns the namespace of object i.
func Namespace(i int) string { return "namespace-" + strconv.Itoa(i%Namespaces) }

func objectMeta(i, version int) metav1.ObjectMeta {
	id := strconv.Itoa(i)
	return metav1.ObjectMeta{
		Namespace:       Namespace(i),
		Name:            "object-" + id,
		UID:             types.UID("5f0c1e9a-7b3d-4c62-9e48-" + id),
		ResourceVersion: strconv.Itoa(version),
	}
}

// List returns a list of n small ConfigMaps, all at one version.
func List(n, version int) *corev1.ConfigMapList {
	list := &corev1.ConfigMapList{Items: make([]corev1.ConfigMap, n)}
	list.ResourceVersion = strconv.Itoa(version)
	for i := range list.Items {
		list.Items[i].ObjectMeta = objectMeta(i, version)
	}
	return list
}

// ConfigMaps returns the objects of List one by one, as a store takes them.
func ConfigMaps(n, version int) []any {
	objects := make([]any, n)
	for i := range objects {
		objects[i] = &corev1.ConfigMap{ObjectMeta: objectMeta(i, version)}
	}
	return objects
}

// Large returns a new ConfigMap that takes 4 KB of heap, 90% of it in Data.
func Large(i int) corev1.ConfigMap {
	return corev1.ConfigMap{
		ObjectMeta: objectMeta(i, 1),
		Data:       map[string]string{"payload": strings.Repeat("x", 3400)},
	}
}

// Events wraps each of the ConfigMaps in an event.
func Events(kind watch.EventType, objects []any) []watch.Event {
	events := make([]watch.Event, len(objects))
	for i, object := range objects {
		events[i] = watch.Event{Type: kind, Object: object.(*corev1.ConfigMap)}
	}
	return events
}

// Updates returns n updates that go round the objects of List(objects, 1), each
// with a new version. If n is at least twice objects, they can be replayed and
// each still changes its object's version.
func Updates(objects, n int) []watch.Event {
	events := make([]watch.Event, n)
	for i := range events {
		events[i] = watch.Event{Type: watch.Modified, Object: &corev1.ConfigMap{ObjectMeta: objectMeta(i%objects, i+2)}}
	}
	return events
}

// Newer returns the next round of updates to the same ConfigMaps.
func Newer(updates []watch.Event) []watch.Event {
	newer := make([]watch.Event, len(updates))
	for i, update := range updates {
		object := update.Object.(*corev1.ConfigMap).DeepCopy()
		version, _ := strconv.Atoi(object.ResourceVersion)
		object.ResourceVersion = strconv.Itoa(version + len(updates))
		newer[i] = watch.Event{Type: watch.Modified, Object: object}
	}
	return newer
}

// EndOfStream returns the bookmark that ends a streaming list.
func EndOfStream() watch.Event {
	return watch.Event{Type: watch.Bookmark, Object: &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		ResourceVersion: "1",
		Annotations:     map[string]string{metav1.InitialEventsAnnotationKey: "true"},
	}}}
}
