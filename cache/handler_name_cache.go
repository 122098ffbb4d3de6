package cache

import (
	"reflect"
	"sync"
)

// A handlerShape is all that a handler's name depends on. A program has only as
// many as it has code, however many handlers it makes.
type handlerShape struct {
	goType reflect.Type
	funcs  [3]uintptr
}

var handlerNames = struct {
	sync.RWMutex
	byShape map[handlerShape]string
}{byShape: map[handlerShape]string{}}

// sharedNameForHandler is nameForHandler, worked out and stored once for all handlers of a shape.
func sharedNameForHandler(handler ResourceEventHandler) string {
	shape := handlerShape{goType: reflect.TypeOf(handler)}
	switch value := reflect.Indirect(reflect.ValueOf(handler)); {
	case !value.IsValid():
		return nameForHandler(handler)
	case value.Type() == reflect.TypeFor[ResourceEventHandlerFuncs]():
		for i := range shape.funcs {
			shape.funcs[i] = value.Field(i).Pointer()
		}
	}
	handlerNames.RLock()
	name, known := handlerNames.byShape[shape]
	handlerNames.RUnlock()
	if !known {
		name = nameForHandler(handler)
		handlerNames.Lock()
		handlerNames.byShape[shape] = name
		handlerNames.Unlock()
	}
	return name
}
