package decode

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
)

// The serializers do not say how they were made, so these functions look at the types of their
// unexported fields. A serializer whose fields have other names counts as custom.

// isStockJSON reports whether decoder reads plain JSON, leniently, into the types of a scheme.
func isStockJSON(decoder runtime.Decoder) bool {
	serializer, ok := decoder.(*json.Serializer)
	if !ok || serializer == nil {
		return false
	}
	fields := reflect.ValueOf(serializer).Elem()
	options := fields.FieldByName("options")
	if options.Kind() != reflect.Struct {
		return false
	}
	for i := range options.NumField() {
		name := options.Type().Field(i).Name
		if onlyEncodes := name == "Pretty" || name == "StreamingCollectionsEncoding"; !onlyEncodes && !options.Field(i).IsZero() {
			return false
		}
	}
	return heldType(fields, "meta") == reflect.TypeFor[json.SimpleMetaFactory]() && (usesScheme(fields) || isDynamic(fields))
}

func isStockProtobuf(decoder runtime.Decoder) bool {
	serializer, ok := decoder.(*protobuf.Serializer)
	return ok && serializer != nil && usesScheme(reflect.ValueOf(serializer).Elem())
}

func isStockRawProtobuf(decoder runtime.Decoder) bool {
	serializer, ok := decoder.(*protobuf.RawSerializer)
	return ok && serializer != nil && usesScheme(reflect.ValueOf(serializer).Elem())
}

//nolint:misspell // upstream's spelling
const createrField = "creater"

// usesScheme reports whether a serializer gets its objects from a Scheme, which makes zero values.
func usesScheme(fields reflect.Value) bool {
	scheme := reflect.TypeFor[*runtime.Scheme]()
	return heldType(fields, createrField) == scheme && heldType(fields, "typer") == scheme
}

// isDynamic reports whether a serializer is the dynamic client's.
func isDynamic(fields reflect.Value) bool {
	holds := func(field, name string) bool {
		t := heldType(fields, field)
		return t != nil && t.Name() == name && t.PkgPath() == "k8s.io/client-go/dynamic"
	}
	return holds(createrField, "unstructuredCreater") && holds("typer", "unstructuredTyper")
}

// heldType returns the type of the value in the named interface field, or nil.
func heldType(fields reflect.Value, name string) reflect.Type {
	field := fields.FieldByName(name)
	if field.Kind() != reflect.Interface || field.IsNil() {
		return nil
	}
	return field.Elem().Type()
}
