package equal

import (
	"reflect"
	"strings"
	"sync"
)

var guardedTypes sync.Map // reflect.Type → bool

// guarded reports whether values of t may rightly change while they are shared,
// under a lock or with atomics of their own. Reading those is a race. What an
// interface holds is not known from t, and is asked when it is reached.
func guarded(t reflect.Type) bool {
	known, ok := guardedTypes.Load(t)
	if !ok {
		known = reachesGuard(t, map[reflect.Type]bool{})
		guardedTypes.Store(t, known)
	}
	return known.(bool)
}

func reachesGuard(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if pkg := t.PkgPath(); pkg == "sync" || pkg == "sync/atomic" || strings.HasPrefix(pkg, "google.golang.org/protobuf/") {
		return true
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return reachesGuard(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if reachesGuard(field.Type, seen) {
				return true
			}
		}
	}
	return false
}
