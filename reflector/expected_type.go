package reflector

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// An expectedType says which objects a watch may bring. It is taken from the example object and
// never changes. The zero value allows any.
type expectedType struct {
	goType reflect.Type
	kind   schema.GroupVersionKind
}

func typeOf(example any) expectedType {
	e := expectedType{goType: reflect.TypeOf(example)}
	if u, ok := example.(*unstructured.Unstructured); ok && u != nil {
		e.kind = u.GroupVersionKind()
	}
	return e
}

func (e expectedType) String() string {
	switch {
	case e.goType == nil:
		return "<unspecified>"
	case e.kind.Empty():
		return e.goType.String()
	}
	return e.kind.String()
}

// check returns the metadata of an event's object, or logs why the event is to be skipped.
func (e *expectedType) check(ctx context.Context, reflector string, event watch.Event, refuseTable bool) (metav1.Object, bool) {
	reject := func(err error, message string, fields ...any) (metav1.Object, bool) {
		utilruntime.HandleErrorWithContext(ctx, err, message, append([]any{"reflector", reflector}, fields...)...)
		return nil, false
	}
	if actual := reflect.TypeOf(event.Object); e.goType != nil && actual != e.goType {
		return reject(nil, "Unexpected watch event object type", "expectedType", e.goType, "actualType", actual)
	}
	if isNilPointer(event.Object) {
		event.Object = nil
	}
	if u, ok := event.Object.(*unstructured.Unstructured); ok && (!e.kind.Empty() || u.GetKind() == tableKind) {
		if actual := u.GroupVersionKind(); !e.kind.Empty() && actual != e.kind {
			return reject(nil, "Unexpected watch event object gvk", "expectedGVK", e.kind, "actualGVK", actual)
		} else if refuseTable && isTable(actual) {
			return reject(nil, "Unsupported watch event object gvk", "actualGVK", actual)
		}
	}
	object, err := meta.Accessor(event.Object)
	if err != nil {
		return reject(err, "Unable to understand watch event", "event", event)
	}
	return object, true
}

const tableKind = "Table"

// isTable reports whether a reply is the server's rendering for display, which holds no objects.
func isTable(kind schema.GroupVersionKind) bool {
	return kind.Kind == tableKind && kind.Group == metav1.GroupName && (kind.Version == "v1" || kind.Version == "v1beta1")
}

func isNilPointer(v any) bool {
	value := reflect.ValueOf(v)
	return value.Kind() == reflect.Pointer && value.IsNil()
}

// Describe returns the default TypeDescription for an example object.
func Describe(example any) string { return typeOf(example).String() }
