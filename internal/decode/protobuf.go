package decode

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
)

const (
	protobufPrefix = "k8s\x00" // begins every object
	itemsField     = 2         // is where nearly every list has its items
)

// message is a type with generated protobuf methods.
type message interface {
	Reset()
	Unmarshal([]byte) error
}

// protobufObjects is a stock protobuf serializer with another Decode, for one response. The type's
// own Unmarshal still does the work: it is spared the copy out of the envelope, and growing a list.
type protobufObjects struct {
	*protobuf.Serializer
	response *response
}

func (s *protobufObjects) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	return s.response.decode(s, data, defaults, into)
}

func (s *protobufObjects) take(data []byte, into runtime.Object) (runtime.Object, *resolvedKind) {
	var (
		envelope [4][]byte // typeMeta, raw, contentEncoding and contentType
		typeMeta [2][]byte // apiVersion and kind
	)
	data, ok := bytes.CutPrefix(data, []byte(protobufPrefix))
	declineIf(!ok || len(data) == 0 || !splitMessage(data, envelope[:]) || !splitMessage(envelope[0], typeMeta[:]))
	kind := s.response.resolve(s, typeMeta[0], typeMeta[1], into).orDecline()
	obj, raw := into, envelope[1]
	if obj == nil {
		obj = newObject(kind.goType)
	}
	obj.(message).Reset()
	if !isGenerated(kind.goType) {
		raw = bytes.Clone(raw)
	} else if !s.response.isWatch {
		reserveItems(obj, raw)
	}
	declineIf(obj.(message).Unmarshal(raw) != nil)
	if kind.setsKind {
		obj.GetObjectKind().SetGroupVersionKind(kind.gvk)
	}
	return obj, kind
}

// reserveItems makes room for the items of a list, which Unmarshal appends one by one.
func reserveItems(obj runtime.Object, raw []byte) {
	items, isList := listItems(obj)
	if !isList {
		return
	}
	if field, _ := reflect.TypeOf(obj).Elem().FieldByName("Items"); !strings.HasPrefix(field.Tag.Get("protobuf"), "bytes,2,") {
		return
	}
	count := 0
	for len(raw) > 0 {
		var number int
		if number, _, raw = cutField(raw); number == itemsField {
			count++
		}
	}
	items.Grow(count)
}

// isGenerated reports whether t is one of Kubernetes' own, whose Unmarshal copies all that it keeps.
func isGenerated(t reflect.Type) bool {
	return strings.HasPrefix(t.PkgPath(), "k8s.io/api/") || strings.HasPrefix(t.PkgPath(), "k8s.io/apimachinery/")
}

func (s *protobufObjects) stub(apiVersion, kind string) []byte {
	return encodeEnvelope(runtime.TypeMeta{APIVersion: apiVersion, Kind: kind}, nil)
}

func encodeEnvelope(typeMeta runtime.TypeMeta, raw []byte) []byte {
	envelope, _ := (&runtime.Unknown{TypeMeta: typeMeta, Raw: raw}).Marshal() // strings and bytes cannot fail
	return append([]byte(protobufPrefix), envelope...)
}

// protobufEvents takes apart the frames of one watch.
type protobufEvents struct {
	runtime.Serializer
	response *response
}

func (s *protobufEvents) Decode(frame []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	var (
		fields [2][]byte // type and object
		object [1][]byte // raw
	)
	if event, ok := into.(*metav1.WatchEvent); ok && splitMessage(frame, fields[:]) && splitMessage(fields[1], object[:]) {
		if eventType := knownEventType(fields[0]); eventType != "" && len(object[0]) > 0 {
			*event = metav1.WatchEvent{Type: eventType, Object: runtime.RawExtension{Raw: s.response.copyOfObject(object[0])}}
			return event, &schema.GroupVersionKind{}, nil
		}
	}
	return s.Serializer.Decode(frame, defaults, into)
}

// splitMessage points fields[n-1] at the contents of field n. It fails unless every field is
// length-delimited, has a place in fields, and comes once.
func splitMessage(data []byte, fields [][]byte) bool {
	for len(data) > 0 {
		number, contents, rest := cutField(data)
		if number == 0 || number > len(fields) || fields[number-1] != nil {
			return false
		}
		fields[number-1], data = contents, rest
	}
	return true
}

// cutField cuts off the first field of a message that is not empty. The number is zero unless the
// field is length-delimited, complete, and one of the first fifteen.
func cutField(data []byte) (number int, contents, rest []byte) {
	const lengthDelimited = 2
	tag := data[0]
	length, n := binary.Uvarint(data[1:])
	if tag >= 0x80 || tag&7 != lengthDelimited || n <= 0 || length > uint64(len(data)-1-n) {
		return 0, nil, nil
	}
	end := 1 + n + int(length)
	return int(tag >> 3), data[1+n : end : end], data[end:]
}
