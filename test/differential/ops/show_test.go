package ops

import (
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// show describes what a user can see of v, in the same words for both sides. It
// tells nil from empty. With anyOrder, it sorts the elements of slices.
func show(v any, anyOrder bool) string {
	value := reflect.ValueOf(v)
	switch value.Kind() {
	case reflect.Invalid:
		return "nil"
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Func, reflect.Chan:
		if value.IsNil() {
			return "nil " + value.Kind().String()
		}
	}
	switch v := v.(type) {
	case twin:
		return show(v[0], anyOrder)
	case named:
		return v.typeName + show(v.value, anyOrder)
	case pointerTo:
		return "&" + show(named(v), anyOrder)
	case *thing:
		return v.String()
	case metav1.Object:
		return fmt.Sprintf("%T(%s)", v, describe(v))
	case error:
		return showError(v)
	case <-chan struct{}:
		return fmt.Sprint("closed=", isClosed(v))
	}
	return showByKind(value, anyOrder)
}

func showByKind(value reflect.Value, anyOrder bool) string {
	var parts []string
	switch value.Kind() {
	case reflect.Pointer:
		return "&" + show(value.Elem().Interface(), anyOrder)
	case reflect.Func, reflect.Chan:
		return value.Kind().String()
	case reflect.String:
		return fmt.Sprintf("%s%q", exportedName(value.Type()), value.String())
	case reflect.Slice:
		for i := range value.Len() {
			parts = append(parts, show(value.Index(i).Interface(), anyOrder))
		}
		if anyOrder {
			slices.Sort(parts)
		}
	case reflect.Map:
		for key, element := range value.Seq2() {
			parts = append(parts, fmt.Sprint(key, ":", show(element.Interface(), anyOrder)))
		}
		slices.Sort(parts)
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Type().Field(i); field.IsExported() && !value.Field(i).IsZero() {
				parts = append(parts, field.Name+":"+show(value.Field(i).Interface(), anyOrder))
			}
		}
	default:
		return fmt.Sprint(value)
	}
	return exportedName(value.Type()) + "{" + strings.Join(parts, " ") + "}"
}

func showAll(values []any, anyOrder bool) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = show(v, anyOrder)
	}
	return strings.Join(parts, ", ")
}

// showError gives an error's text, and all that errors.Is and errors.As can find.
func showError(err error) string {
	text := fmt.Sprintf("error %q", err)
	if value := reflect.Indirect(reflect.ValueOf(err)); exportedName(value.Type()) != "" {
		text += " " + showByKind(value, false)
	}
	for _, sentinel := range []string{"ErrFIFOClosed", "ErrZeroLengthDeltasObject"} {
		if errors.Is(err, api[sentinel][0].(error)) || errors.Is(err, api[sentinel][1].(error)) {
			text += " is " + sentinel
		}
	}
	if cause := errors.Unwrap(err); cause != nil {
		text += " wrapping " + showError(cause)
	}
	return text
}

func exportedName(t reflect.Type) string {
	if name, _, _ := strings.Cut(t.Name(), "["); token.IsExported(name) {
		return name
	}
	return ""
}

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
