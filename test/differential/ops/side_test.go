package ops

import (
	"fmt"
	"reflect"
	"sync"
)

// The two implementations have the same API in different types, so the tests call
// them by reflection, with arguments that side.convert turns into either's types.
type (
	// twin is a value of each implementation: client-go's, then ours.
	twin [2]any
	// fields becomes a struct, or a pointer to one.
	fields map[string]any
	// named becomes a value of the type that api has under a name.
	named struct {
		typeName string
		value    any
	}
	// pointerTo is named for a pointer to the type.
	pointerTo named
	// callback becomes a function of any type. Results left out are zero.
	callback func(s *side, args []any) []any
)

// side is one implementation, and what its current call has caused.
type side struct {
	index int // into a twin

	mu    sync.Mutex
	notes []string
}

func (s *side) isUpstream() bool { return s.index == 0 }

func (s *side) note(what string, values ...any) {
	line := what + "(" + showAll(values, false) + ")"
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes, line)
}

func (s *side) takeNotes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	notes := s.notes
	s.notes = nil
	return notes
}

// do calls a method of receiver or, if that is nil, a function of api.
func (s *side) do(receiver any, name string, args ...any) []any {
	var fn reflect.Value
	if receiver == nil {
		fn = reflect.ValueOf(api[name][s.index])
	} else {
		fn = methodOf(s.convert(receiver, nil), name)
	}
	if !fn.IsValid() {
		panic(harnessError("there is no " + name))
	}
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		if last := fn.Type().NumIn() - 1; fn.Type().IsVariadic() && i >= last {
			in[i] = s.convert(arg, fn.Type().In(last).Elem())
		} else {
			in[i] = s.convert(arg, fn.Type().In(i))
		}
	}
	return interfaces(fn.Call(in))
}

type methodName struct {
	receiver reflect.Type
	name     string
}

// methodIndexes spares calls of MethodByName, which would take most of the time.
var methodIndexes sync.Map

func methodOf(receiver reflect.Value, name string) reflect.Value {
	key := methodName{receiver.Type(), name}
	if index, ok := methodIndexes.Load(key); ok {
		return receiver.Method(index.(int))
	}
	if method, ok := key.receiver.MethodByName(name); ok {
		methodIndexes.Store(key, method.Index)
	}
	return receiver.MethodByName(name)
}

// get is do for the first result.
func (s *side) get(receiver any, name string, args ...any) any {
	return s.do(receiver, name, args...)[0]
}

// harnessError is a panic that is the test's fault, and must not pass for agreement.
type harnessError string

func interfaces(values []reflect.Value) []any {
	result := make([]any, len(values))
	for i, v := range values {
		result[i] = v.Interface()
	}
	return result
}

// convert returns arg as this side's type want, which is nil if arg says it all.
// Slices and maps of any are copied, so the sides never share one.
func (s *side) convert(arg any, want reflect.Type) reflect.Value {
	switch arg := arg.(type) {
	case nil:
		return reflect.Zero(want)
	case twin:
		return s.convert(arg[s.index], want)
	case named:
		return s.convert(arg.value, reflect.TypeOf(api[arg.typeName][s.index]))
	case pointerTo:
		return s.convert(arg.value, reflect.PointerTo(reflect.TypeOf(api[arg.typeName][s.index])))
	case fields:
		return s.newStruct(arg, want)
	case callback:
		return s.newFunc(arg, want)
	case []any:
		if arg == nil {
			return reflect.Zero(want)
		}
		list := reflect.MakeSlice(want, len(arg), len(arg))
		for i := range arg {
			list.Index(i).Set(s.convert(arg[i], want.Elem()))
		}
		return list
	case map[string]any:
		m := reflect.MakeMap(want)
		for key, value := range arg {
			m.SetMapIndex(reflect.ValueOf(key), s.convert(value, want.Elem()))
		}
		return m
	}
	value := reflect.ValueOf(arg)
	switch {
	case want == nil:
		return value
	case !value.CanConvert(want):
		panic(harnessError(fmt.Sprintf("a %T is no %v", arg, want)))
	}
	return value.Convert(want)
}

func (s *side) newStruct(values fields, want reflect.Type) reflect.Value {
	if want.Kind() == reflect.Pointer {
		return s.newStruct(values, want.Elem()).Addr()
	}
	result := reflect.New(want).Elem()
	s.setFields(result, values)
	return result
}

func (s *side) setFields(target reflect.Value, values fields) {
	for name, value := range values {
		field := target.FieldByName(name)
		if !field.IsValid() {
			panic(harnessError("there is no field " + name))
		}
		field.Set(s.convert(value, field.Type()))
	}
}

func (s *side) newFunc(body callback, want reflect.Type) reflect.Value {
	return reflect.MakeFunc(want, func(in []reflect.Value) []reflect.Value {
		results := append(body(s, interfaces(in)), make([]any, want.NumOut())...)
		out := make([]reflect.Value, want.NumOut())
		for i := range out {
			out[i] = s.convert(results[i], want.Out(i))
		}
		return out
	})
}

// noting returns a callback that notes its arguments and returns results.
func noting(name string, results ...any) callback {
	return func(s *side, args []any) []any {
		s.note(name, args...)
		return append([]any(nil), results...)
	}
}
