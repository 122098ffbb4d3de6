// Package equal compares API objects several times faster than reflect.DeepEqual.
//
// It gains that by keeping no record of the pointers that it has followed. A
// value that is nested too deeply, as a cyclic one is, counts as different. So
// does one that holds a lock or an atomic, and it is not read.
package equal

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
)

const maxDepth = 200

// Deep reports true only if reflect.DeepEqual does, and does so for all plain
// data that is not nested hundreds of levels deep.
func Deep(a, b any) bool { return dynamic(a, b, maxDepth) }

// dynamic needs no reflection for what JSON decodes into.
func dynamic(a, b any, depth int) bool {
	if depth--; depth < 0 {
		return false
	}
	same := func(x, y any) bool { return dynamic(x, y, depth) }
	switch x := a.(type) {
	case nil, string, bool, int64, float64:
		return a == b
	case map[string]string:
		y, ok := b.(map[string]string)
		return ok && (x == nil) == (y == nil) && maps.Equal(x, y)
	case map[string]any:
		y, ok := b.(map[string]any)
		return ok && (x == nil) == (y == nil) && maps.EqualFunc(x, y, same)
	case []any:
		y, ok := b.([]any)
		return ok && (x == nil) == (y == nil) && slices.EqualFunc(x, y, same)
	}
	return reflect.TypeOf(a) == reflect.TypeOf(b) && !guarded(reflect.TypeOf(a)) && values(reflect.ValueOf(a), reflect.ValueOf(b), depth)
}

// values compares two values of one type.
func values(a, b reflect.Value, depth int) bool {
	switch kind := a.Kind(); kind {
	case reflect.String:
		return a.String() == b.String()
	case reflect.Struct:
		for i := range a.NumField() {
			if !values(a.Field(i), b.Field(i), depth) {
				return false
			}
		}
		return true
	case reflect.Array:
		return elements(a, b, depth)
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() && b.IsNil()
		}
		return depth > 0 && referents(kind, a, b, depth-1)
	case reflect.Int, reflect.Int32, reflect.Int64:
		return a.Int() == b.Int()
	case reflect.Bool:
		return a.Bool() == b.Bool()
	}
	return a.Equal(b)
}

var (
	stringMap = reflect.TypeFor[map[string]string]()
	jsonMap   = reflect.TypeFor[map[string]any]()
)

// referents compares what two references, neither of them nil, lead to.
func referents(kind reflect.Kind, a, b reflect.Value, depth int) bool {
	switch kind {
	case reflect.Pointer:
		return a.Pointer() == b.Pointer() || values(a.Elem(), b.Elem(), depth)
	case reflect.Interface:
		return a.Elem().Type() == b.Elem().Type() && !guarded(a.Elem().Type()) && values(a.Elem(), b.Elem(), depth)
	case reflect.Slice:
		if a.Type().Elem().Kind() == reflect.Uint8 {
			return bytes.Equal(a.Bytes(), b.Bytes())
		}
		return a.Len() == b.Len() && elements(a, b, depth)
	case reflect.Map:
		if t := a.Type(); (t == stringMap || t == jsonMap) && a.CanInterface() {
			return dynamic(a.Interface(), b.Interface(), depth)
		}
		return a.Len() == b.Len() && entries(a, b, depth)
	}
	return false // functions
}

func elements(a, b reflect.Value, depth int) bool {
	for i := range a.Len() {
		if !values(a.Index(i), b.Index(i), depth) {
			return false
		}
	}
	return true
}

func entries(a, b reflect.Value, depth int) bool {
	for entry := a.MapRange(); entry.Next(); {
		if other := b.MapIndex(entry.Key()); !other.IsValid() || !values(entry.Value(), other, depth) {
			return false
		}
	}
	return true
}
