package cache

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
)

// nameForHandler names a handler for logs and sync checks: by its functions if
// it is a ResourceEventHandlerFuncs, and otherwise by its type.
func nameForHandler(handler ResourceEventHandler) string {
	var name string
	if value := reflect.Indirect(reflect.ValueOf(handler)); value.IsValid() {
		if t := value.Type(); t == reflect.TypeFor[ResourceEventHandlerFuncs]() {
			name = nameOfFuncFields(value)
		} else if t.Name() != "" {
			name = t.PkgPath() + "." + t.Name()
		}
	}
	if name == "" {
		return fmt.Sprintf("%T", handler)
	}
	return name
}

// nameOfFuncFields names a struct of functions by the package, type or function
// that declares them all or, failing that, by listing them.
func nameOfFuncFields(funcs reflect.Value) string {
	var names, scopes []string
	for i := range funcs.NumField() {
		name := runtime.FuncForPC(funcs.Field(i).Pointer()).Name()
		if name == "" {
			continue
		}
		scope := name
		if dot := strings.LastIndex(name, "."); dot > 0 {
			scope = name[:dot]
		}
		names, scopes = append(names, name), append(scopes, scope)
	}
	if scopes = slices.Compact(scopes); len(scopes) == 1 {
		return scopes[0]
	}
	return strings.Join(names, "+")
}
