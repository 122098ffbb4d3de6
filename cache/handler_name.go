package cache

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// A handlerShape is all that a handler's name depends on. A program has only as
// many as it has code, however many handlers it makes.
type handlerShape struct {
	goType reflect.Type
	isNil  bool
	funcs  [3]uintptr
}

var namesByShape sync.Map // of string, by handlerShape

// sharedNameForHandler is nameForHandler, worked out and stored once for all handlers of a shape.
func sharedNameForHandler(handler ResourceEventHandler) string {
	value := reflect.Indirect(reflect.ValueOf(handler))
	shape := handlerShape{goType: reflect.TypeOf(handler), isNil: !value.IsValid()}
	if !shape.isNil && value.Type() == reflect.TypeFor[ResourceEventHandlerFuncs]() {
		for i := range shape.funcs {
			shape.funcs[i] = value.Field(i).Pointer()
		}
	}
	name, known := namesByShape.Load(shape)
	if !known {
		name, _ = namesByShape.LoadOrStore(shape, nameForHandler(handler))
	}
	return name.(string)
}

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
