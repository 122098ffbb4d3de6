package share

import (
	"math/rand/v2"
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// kind groups the types that are walked alike.
type kind uint8

const (
	ignoredKind kind = iota // only in memory that is never compared
	boolKind
	intKind
	uintKind
	floatKind
	complexKind
	stringKind
	addressKind // an unexported pointer, which is compared but not followed
	structKind
	arrayKind
	interfaceKind

	// The kinds of parts.
	pointerKind
	sliceKind
	bytesKind
	jsonListKind
	mapKind
	stringMapKind
	jsonMapKind
)

func (k kind) isScalar() bool { return k >= boolKind && k <= complexKind }
func (k kind) isPart() bool   { return k >= pointerKind }
func (k kind) isSlice() bool  { return k >= sliceKind && k <= jsonListKind }

// plan is what the walker needs to know of one type. Plans are made on first use, never change
// afterwards, and serve the whole process.
type plan struct {
	typ    reflect.Type
	kind   kind
	access access  // of a part: to its content
	size   int     // of a value itself, in bytes
	elem   *plan   // of a part or an array
	fields []field // of a struct
}

type field struct {
	index int
	plan  *plan
	kind  kind // the plan's
	place place
}

func (p *plan) addField(index int, of *plan, at place) {
	p.fields = append(p.fields, field{index, of, of.kind, at})
}

// place identifies the field that a part is in. Parts are shared only within one place.
type place uint64

// rootPlace is that of an object itself, which is never shared.
const rootPlace place = 0

// inner is the place of what the elements of a part in p point to.
func (p place) inner() place { return place(mix(uint64(p), 1)) }

var (
	plans    sync.Map   // reflect.Type → *plan, complete with all the plans that it leads to
	planning sync.Mutex // held while plans are made, so that a type gets only one

	unstructuredType = reflect.TypeFor[unstructured.Unstructured]()
	typeMetaPlan     = planOf(reflect.TypeFor[metav1.TypeMeta]())
	jsonMapPlan      = planOf(reflect.TypeFor[map[string]any]())
	jsonListPlan     = planOf(reflect.TypeFor[[]any]())
)

func planOf(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	planning.Lock()
	defer planning.Unlock()
	made := map[reflect.Type]*plan{}
	p := makePlan(t, made)
	for t, p := range made {
		plans.Store(t, p)
	}
	return p
}

// makePlan adds the plans that it begins to made, where a recursive type finds its own.
func makePlan(t reflect.Type, made map[reflect.Type]*plan) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	if p := made[t]; p != nil {
		return p
	}
	p := &plan{typ: t, kind: kindOf(t), size: int(t.Size())}
	made[t] = p
	switch {
	case p.kind.isPart():
		p.access = contentAccess(t)
		p.elem = makePlan(t.Elem(), made)
	case p.kind == arrayKind:
		p.elem = makePlan(t.Elem(), made)
	case p.kind == structKind:
		for i := range t.NumField() {
			switch f := t.Field(i); {
			case t == unstructuredType: // its map is the object, and is where encoders set the kind
				p.addField(i, makePlan(f.Type, made), rootPlace)
			case isVisible(f):
				p.addField(i, makePlan(f.Type, made), place(rand.Uint64()|1))
			case hasKnownState(t):
				p.addField(i, statePlan(f.Type), rootPlace)
			}
		}
	}
	return p
}

// statePlan is for an unexported field of a type with known state. It leads to no part.
func statePlan(t reflect.Type) *plan {
	p := &plan{typ: t, kind: kindOf(t), size: int(t.Size())}
	switch p.kind {
	case boolKind, intKind, uintKind, stringKind:
	case pointerKind:
		p.kind = addressKind
	case structKind:
		for i := range t.NumField() {
			p.addField(i, statePlan(t.Field(i).Type), rootPlace)
		}
	default: // a later release may add anything
		p.kind = ignoredKind
	}
	return p
}

func kindOf(t reflect.Type) kind {
	switch t {
	case reflect.TypeFor[map[string]string]():
		return stringMapKind
	case reflect.TypeFor[map[string]any]():
		return jsonMapKind
	case reflect.TypeFor[[]any]():
		return jsonListKind
	}
	switch t.Kind() {
	case reflect.Bool:
		return boolKind
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return intKind
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return uintKind
	case reflect.Float32, reflect.Float64:
		return floatKind
	case reflect.Complex64, reflect.Complex128:
		return complexKind
	case reflect.String:
		return stringKind
	case reflect.Struct:
		return structKind
	case reflect.Array:
		return arrayKind
	case reflect.Interface:
		return interfaceKind
	case reflect.Pointer:
		return pointerKind
	case reflect.Map:
		return mapKind
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return bytesKind
		}
		return sliceKind
	}
	return ignoredKind
}
