package decode

import (
	"reflect"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// format is what JSON and protobuf do differently.
type format interface {
	// take decodes data, into the zero object into unless that is nil. It declines by panicking.
	take(data []byte, into runtime.Object) (runtime.Object, *resolvedKind)
	// stub encodes an object that has nothing but its kind.
	stub(apiVersion, kind string) []byte
	misfitFormat
}

// response decodes the objects of one HTTP response: by the fast path, else by the stock serializer,
// else as stand-ins. Only lastKind changes once it is in use, so it may decode concurrently.
type response struct {
	stock     runtime.Decoder
	tolerance *Tolerance // may be nil
	isWatch   bool
	// reusesBuffers says that each input is a copy that nobody reads after it is decoded.
	reusesBuffers bool

	lastKind atomic.Pointer[resolvedKind]
}

func (r *response) decode(f format, data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if defaults != nil {
		// This is how rest reads the Status of a failed request.
		return r.stock.Decode(data, defaults, into)
	}
	r.tolerance.markUsed()
	// The stock serializers merge into an object that has contents.
	blank := into == nil || isBlank(into)
	if blank {
		if obj, kind := tryTake(f, data, into); obj != nil {
			takenObjects.Add(r.count(obj))
			r.tolerance.sawGood(obj)
			if r.reusesBuffers {
				releaseBuffer(data)
			}
			gvk := kind.gvk
			return obj, &gvk, nil
		}
	}

	obj, gvk, err := r.stock.Decode(data, nil, into)
	if err == nil {
		r.tolerance.sawGood(obj)
	} else if blank && gvk != nil {
		if tolerated := r.tolerate(f, data, *gvk, into, err); tolerated != nil {
			obj, err = tolerated, nil
		}
	}
	declinedObjects.Add(r.count(obj))
	return obj, gvk, err
}

// tryTake returns nil, and leaves into zero, if f declines. A panic in a user's unmarshaler declines
// too: the stock serializer may reject the input before it gets that far, and else panics itself.
func tryTake(f format, data []byte, into runtime.Object) (obj runtime.Object, kind *resolvedKind) {
	defer func() {
		if _ = recover(); obj == nil && into != nil {
			reflect.ValueOf(into).Elem().SetZero()
		}
	}()
	return f.take(data, into)
}

// declined is the value of the panic that decline raises.
type declined struct{}

// decline gives up on the input. It unwinds to tryTake, which spares each step a check.
func decline() { panic(declined{}) }

func declineIf(condition bool) {
	if condition {
		decline()
	}
}

func isBlank(obj runtime.Object) bool {
	if _, wantsBytes := obj.(*runtime.Unknown); wantsBytes {
		return false
	}
	v := reflect.ValueOf(obj)
	return v.Kind() == reflect.Pointer && !v.IsNil() && v.Elem().IsZero()
}

func (r *response) count(obj runtime.Object) uint64 {
	if !r.isWatch {
		if items, isList := listItems(obj); isList {
			return uint64(items.Len())
		}
	}
	return 1
}

// listItems returns the slice in the field Items. Unlike meta.GetItemsPtr, it panics for no type.
func listItems(obj runtime.Object) (items reflect.Value, isList bool) {
	v := reflect.Indirect(reflect.ValueOf(obj))
	if v.Kind() != reflect.Struct {
		return items, false
	}
	field, ok := v.Type().FieldByName("Items")
	if !ok || field.Type.Kind() != reflect.Slice {
		return items, false
	}
	items, err := v.FieldByIndexErr(field.Index)
	return items, err == nil
}

// resolvedKind is what the stock serializer does with one apiVersion and kind. It never changes.
type resolvedKind struct {
	apiVersion, kind string

	goType   reflect.Type // what the object points to; nil if the stub was refused
	gvk      schema.GroupVersionKind
	setsKind bool // the object is given gvk
}

// resolve finds the Go type for an apiVersion and kind by giving the stock serializer a stub, since
// its scheme is out of reach. With into, any other type counts as a refusal.
func (r *response) resolve(f format, apiVersion, kind []byte, into runtime.Object) (resolved *resolvedKind) {
	if last := r.lastKind.Load(); into == nil && last != nil && last.apiVersion == string(apiVersion) && last.kind == string(kind) {
		return last
	}
	resolved = &resolvedKind{apiVersion: string(apiVersion), kind: string(kind)}
	var target runtime.Object
	if into == nil {
		defer r.lastKind.Store(resolved)
	} else {
		target = newObject(reflect.TypeOf(into).Elem())
	}
	defer func() { _ = recover() }() // a user's unmarshaler may not expect a stub
	obj, gvk, err := r.stock.Decode(f.stub(resolved.apiVersion, resolved.kind), nil, target)
	if err == nil && (target == nil || obj == target) {
		resolved.gvk = *gvk
		resolved.setsKind = obj.GetObjectKind().GroupVersionKind() == *gvk
		resolved.goType = reflect.TypeOf(obj).Elem()
	}
	return resolved
}

// orDecline returns k, or declines if the stock serializer refused the stub.
func (k *resolvedKind) orDecline() *resolvedKind {
	if k.goType == nil {
		decline()
	}
	return k
}

func newObject(t reflect.Type) runtime.Object {
	return reflect.New(t).Interface().(runtime.Object)
}
