package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// misfitFormat takes apart an object or a list on which the stock serializer has failed. It has none
// of the fast path's limits. A method that returns nil has found the input malformed.
type misfitFormat interface {
	// unwrap returns an object as it would be encoded in a list.
	unwrap(data []byte) (item []byte)
	// splitList returns a list without its items, for the stock serializer, and the items.
	splitList(data []byte) (emptyList []byte, items [][]byte)
	// decodeItem decodes as the stock serializer does inside a list.
	decodeItem(item []byte, into runtime.Object) error
	metadataOf(item []byte) *metav1.ObjectMeta
}

// tolerate returns data with stand-ins for what does not fit, or nil if cause, the stock serializer's
// error, is to stand.
func (r *response) tolerate(f format, data []byte, gvk schema.GroupVersionKind, into runtime.Object, cause error) runtime.Object {
	switch {
	case r.tolerance == nil || r.tolerance.goType == nil:
		return nil
	case !r.isWatch:
		return r.tolerateItems(f, data, into)
	case into != nil || !r.isToleratedKind(f, gvk):
		return nil
	}
	if protobuf.IsNotMarshalable(cause) {
		return nil // no object of this type can be decoded
	}
	obj := r.standIn(f, f.unwrap(data), cause)
	if obj != nil {
		obj.GetObjectKind().SetGroupVersionKind(gvk)
	}
	return obj
}

func (r *response) isToleratedKind(f format, gvk schema.GroupVersionKind) (tolerated bool) {
	apiVersion, kind := gvk.ToAPIVersionAndKind()
	if resolved := r.resolve(f, []byte(apiVersion), []byte(kind), nil); resolved.goType != nil {
		return resolved.goType == r.tolerance.goType
	}
	// The type's own unmarshaler may refuse a stub. The serializer then still names the type's kind.
	defer func() { _ = recover() }()
	_, registered, _ := r.stock.Decode(f.stub("", ""), nil, newObject(r.tolerance.goType))
	return !gvk.Empty() && registered != nil && *registered == gvk
}

// standIn returns nil for an item without a name, since nobody could say what is missing.
func (r *response) standIn(f format, item []byte, cause error) runtime.Object {
	m := f.metadataOf(item)
	if m == nil || m.Name == "" {
		return nil
	}
	return r.tolerance.standIn(m, cause)
}

// tolerateItems decodes a list item by item. It leaves into alone unless it succeeds.
func (r *response) tolerateItems(f format, data []byte, into runtime.Object) runtime.Object {
	emptyList, encoded := f.splitList(data)
	if emptyList == nil {
		return nil
	}
	var target runtime.Object
	if into != nil {
		target = newObject(reflect.TypeOf(into).Elem())
	}
	list, _, err := r.stock.Decode(emptyList, nil, target)
	if err != nil {
		return nil
	}
	items, isList := listItems(list)
	if !isList {
		return nil
	}
	holdsPointers := items.Type().Elem() == reflect.PointerTo(r.tolerance.goType)
	if !holdsPointers && items.Type().Elem() != r.tolerance.goType {
		return nil
	}

	items.Set(reflect.MakeSlice(items.Type(), len(encoded), len(encoded)))
	misfits := 0
	for i, item := range encoded {
		obj := newObject(r.tolerance.goType)
		if err := f.decodeItem(item, obj); err == nil {
			r.tolerance.sawGood(obj)
		} else if obj = r.standIn(f, item, err); obj != nil {
			misfits++
		} else {
			return nil
		}
		if holdsPointers {
			items.Index(i).Set(reflect.ValueOf(obj))
		} else {
			items.Index(i).Set(reflect.ValueOf(obj).Elem())
		}
	}
	switch {
	case misfits == 0:
		return nil
	case list == target:
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(list).Elem())
		return into
	}
	return list
}

func (s *jsonObjects) unwrap(data []byte) []byte { return data }

func (s *jsonObjects) splitList(data []byte) (emptyList []byte, items [][]byte) {
	var (
		members map[string]json.RawMessage
		encoded []json.RawMessage
	)
	if json.Unmarshal(data, &members) != nil || json.Unmarshal(members["items"], &encoded) != nil {
		return nil, nil
	}
	for _, item := range encoded {
		if item[0] != '{' {
			return nil, nil
		}
		items = append(items, item)
	}
	members["items"] = json.RawMessage("[]")
	emptyList, _ = json.Marshal(members)
	return emptyList, items
}

func (s *jsonObjects) decodeItem(item []byte, into runtime.Object) error {
	if tryItem(item, into) {
		return nil
	}
	reflect.ValueOf(into).Elem().SetZero()
	return utiljson.Unmarshal(bytes.Clone(item), into)
}

// tryItem keeps one misfit from making all the other items of its list slow.
func tryItem(item []byte, into runtime.Object) (taken bool) {
	defer func() { _ = recover() }()
	p := newParser(item)
	p.root(into)
	p.release()
	return true
}

func (s *jsonObjects) metadataOf(item []byte) *metav1.ObjectMeta {
	var whole struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	if utiljson.Unmarshal(item, &whole) == nil {
		return &whole.Metadata
	}
	// What does not fit is in the metadata.
	var least struct {
		Metadata struct {
			Namespace       string    `json:"namespace"`
			Name            string    `json:"name"`
			UID             types.UID `json:"uid"`
			ResourceVersion string    `json:"resourceVersion"`
		} `json:"metadata"`
	}
	if utiljson.Unmarshal(item, &least) != nil {
		return nil
	}
	m := least.Metadata
	return &metav1.ObjectMeta{Namespace: m.Namespace, Name: m.Name, UID: m.UID, ResourceVersion: m.ResourceVersion}
}

func decodeEnvelope(data []byte) (envelope runtime.Unknown, ok bool) {
	data, ok = bytes.CutPrefix(data, []byte(protobufPrefix))
	ok = ok && envelope.Unmarshal(data) == nil
	return envelope, ok
}

func (s *protobufObjects) unwrap(data []byte) []byte {
	if envelope, ok := decodeEnvelope(data); ok {
		return envelope.Raw
	}
	return nil
}

func (s *protobufObjects) splitList(data []byte) (emptyList []byte, items [][]byte) {
	envelope, ok := decodeEnvelope(data)
	if !ok {
		return nil, nil
	}
	var others []byte
	for raw := envelope.Raw; len(raw) > 0; {
		number, contents, rest := cutField(raw)
		switch number {
		case 0:
			return nil, nil
		case itemsField:
			items = append(items, contents)
		default:
			others = append(others, raw[:len(raw)-len(rest)]...)
		}
		raw = rest
	}
	return encodeEnvelope(envelope.TypeMeta, others), items
}

func (s *protobufObjects) decodeItem(item []byte, into runtime.Object) error {
	m, ok := into.(message)
	if !ok {
		return errors.New("the type has no protobuf methods")
	}
	return m.Unmarshal(item)
}

func (s *protobufObjects) metadataOf(item []byte) *metav1.ObjectMeta {
	// This type has the metadata in the same field, and checks the framing of the others.
	var partial metav1.PartialObjectMetadata
	if partial.Unmarshal(item) != nil {
		return nil
	}
	return &partial.ObjectMeta
}
