package share

import (
	"reflect"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// access says how far sharing may go with a piece of memory. Each level allows less than the one before.
type access uint8

const (
	// shareable memory is plain data, which reading does not change.
	shareable access = iota
	// copyable memory is or holds an object within an object. Each result has its own copy, which is
	// never compared, and which shares the parts that it points to.
	copyable
	// private memory has state that reading may change. It is left alone, except that a root is copied.
	private
	// locked memory has a lock or an atomic, so any of it may be changing. It is not even read.
	locked
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	fieldsType   = reflect.TypeFor[metav1.FieldsV1]()
	quantityType = reflect.TypeFor[resource.Quantity]()
	lockerType   = reflect.TypeFor[sync.Locker]()
	objectType   = reflect.TypeFor[runtime.Object]()
)

// hasKnownState reports whether we know that t's unexported fields can be compared one by one,
// pointers by address. FieldsV1 has one under the build tag fieldsv1string.
func hasKnownState(t reflect.Type) bool { return t == timeType || t == fieldsType || t == quantityType }

// contentAccess is the access to the memory that a pointer, slice or map of type t refers to.
func contentAccess(t reflect.Type) access {
	if t.Kind() == reflect.Map {
		if key := kindOf(t.Key()); key != stringKind && key != intKind && key != uintKind {
			return locked // such as NaNs, which cannot be looked up
		}
		return inlineAccess(t.Elem(), false)
	}
	return inlineAccess(t.Elem(), true)
}

// inlineAccess is the access to a value of type t itself, whatever it points to.
func inlineAccess(t reflect.Type, addressable bool) access {
	switch {
	case isLock(t) || t.Kind() == reflect.Pointer && isLock(t.Elem()):
		return locked
	case t == quantityType && addressable: // String, Marshal, Cmp and AsDec store their results in it
		return private
	case hasKnownState(t):
		return shareable
	}
	least := shareable
	if addressable && reflect.PointerTo(t).Implements(objectType) {
		least = copyable // encoders set an object's kind while they work
	}
	switch t.Kind() {
	case reflect.Chan, reflect.Func, reflect.UnsafePointer:
		return private
	case reflect.Array:
		least = max(least, inlineAccess(t.Elem(), addressable))
	case reflect.Struct:
		for i := range t.NumField() {
			field := t.Field(i)
			least = max(least, inlineAccess(field.Type, addressable))
			if !isVisible(field) && field.Type.Size() > 0 {
				least = max(least, private)
			}
		}
	}
	return least
}

func isLock(t reflect.Type) bool {
	return t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" || t.Implements(lockerType) || reflect.PointerTo(t).Implements(lockerType)
}

// isVisible reports whether reflect can set a field, or the exported fields that it promotes.
func isVisible(field reflect.StructField) bool {
	return field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct
}
