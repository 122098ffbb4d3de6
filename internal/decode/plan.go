package decode

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// method is a way to read a value.
type method uint8

const (
	asString method = iota
	asBool
	asInt
	asUint
	asFloat
	asStruct
	asPointer
	asSlice
	asBytes
	asMap
	asStringMap
	asAny
	asTime
	asMicroTime
	asIntOrString

	// The methods from here on also get to see null.

	byKnownUnmarshaler // UnmarshalJSON of a type that keeps neither its argument nor its own address
	byUnmarshaler      // any other UnmarshalJSON
	byStock            // the stock JSON decoder, for this value alone
	byDeclining
)

// knownTypes have an UnmarshalJSON whose behaviour is known.
var knownTypes = map[reflect.Type]method{
	reflect.TypeFor[metav1.Time]():          asTime,
	reflect.TypeFor[metav1.MicroTime]():     asMicroTime,
	reflect.TypeFor[intstr.IntOrString]():   asIntOrString,
	reflect.TypeFor[metav1.Duration]():      byKnownUnmarshaler,
	reflect.TypeFor[metav1.FieldsV1]():      byKnownUnmarshaler,
	reflect.TypeFor[resource.Quantity]():    byKnownUnmarshaler,
	reflect.TypeFor[runtime.RawExtension](): byKnownUnmarshaler,
}

// plan says how to read JSON into a zero value of one Go type. It is made when the first value of
// that type is met, and then serves the whole process.
type plan struct {
	method method
	fields *fieldTable // of a struct
	elem   planRef     // of a pointer, slice or map

	// spares holds *reflect.Value: slices to collect elements in, so that the real slice is allocated
	// once and with no room to spare. It is nil unless the elements are movable.
	spares *sync.Pool
}

// planRef finds the plan of a type on first use. So recursive types need no care, and the many parts
// of an API type that a cluster never uses need no plan.
type planRef struct {
	goType reflect.Type
	plan   atomic.Pointer[plan]
}

func (r *planRef) get() *plan {
	if p := r.plan.Load(); p != nil {
		return p
	}
	return r.find()
}

func (r *planRef) find() *plan {
	p := planOf(r.goType)
	r.plan.Store(p)
	return p
}

var plans sync.Map // reflect.Type to *plan

func planOf(t reflect.Type) *plan {
	p, ok := plans.Load(t)
	if !ok {
		p, _ = plans.LoadOrStore(t, newPlan(t))
	}
	return p.(*plan)
}

func newPlan(t reflect.Type) *plan {
	p := &plan{method: methodOf(t)}
	switch p.method {
	case asStruct:
		if p.fields = newFieldTable(t); p.fields == nil {
			p.method = byStock
		}
	case asPointer, asMap:
		p.elem.goType = t.Elem()
	case asSlice, asBytes:
		p.elem.goType = t.Elem()
		if isMovable(t.Elem()) {
			p.spares = &sync.Pool{New: func() any {
				spare := reflect.New(t).Elem()
				return &spare
			}}
		}
	}
	return p
}

func methodOf(t reflect.Type) method {
	if method, ok := knownTypes[t]; ok {
		return method
	}
	switch unmarshalsJSON := hasMethod[json.Unmarshaler](t); {
	case !unmarshalsJSON && !hasMethod[encoding.TextUnmarshaler](t):
	case t.Name() == "":
		// A struct literal with promoted methods, which the stock decoder calls only through a pointer.
		return byDeclining
	case unmarshalsJSON:
		return byUnmarshaler
	default:
		return byStock
	}

	switch t.Kind() {
	case reflect.String:
		if t != reflect.TypeFor[json.Number]() {
			return asString
		}
	case reflect.Bool:
		return asBool
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return asInt
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return asUint
	case reflect.Float32, reflect.Float64:
		return asFloat
	case reflect.Struct:
		return asStruct
	case reflect.Pointer:
		if t.Name() == "" { // a named pointer type hides the methods of what it points to
			return asPointer
		}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return asBytes
		}
		return asSlice
	case reflect.Map:
		if reflect.TypeFor[map[string]string]().AssignableTo(t) {
			return asStringMap
		}
		if t.Key().Kind() == reflect.String && !hasMethod[encoding.TextUnmarshaler](t.Key()) && !hasMethod[json.Unmarshaler](t.Key()) {
			return asMap
		}
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return asAny
		}
	}
	return byStock
}

func hasMethod[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

// isMovable reports whether a value of t can be read in one place and then be moved. A user's
// unmarshaler forbids that, since it may keep a pointer to its receiver.
func isMovable(t reflect.Type) bool {
	switch methodOf(t) {
	case byUnmarshaler, byStock, byDeclining:
		return false
	case asStruct:
		for i := range t.NumField() {
			if !isMovable(t.Field(i).Type) {
				return false
			}
		}
	}
	return true
}
