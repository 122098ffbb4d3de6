package decode

import (
	"bytes"
	"encoding/json"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	jsonserializer "k8s.io/apimachinery/pkg/runtime/serializer/json"
	"k8s.io/apimachinery/pkg/watch"
)

// jsonObjects is a stock JSON serializer with another Decode, for one response.
type jsonObjects struct {
	*jsonserializer.Serializer
	response *response
}

func (s *jsonObjects) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	return s.response.decode(s, data, defaults, into)
}

func (s *jsonObjects) take(data []byte, into runtime.Object) (runtime.Object, *resolvedKind) {
	p := newParser(data)
	obj := into
	if into == nil {
		p.findKind()
		obj = newObject(s.response.resolve(s, p.apiVersion.value, p.kind.value, nil).orDecline().goType)
		p.rewind()
	}
	// The kind of into is checked afterwards, since a list of custom resources has it after the items.
	p.root(obj)
	kind := s.response.resolve(s, p.apiVersion.value, p.kind.value, into).orDecline()
	p.release()
	return obj, kind
}

func (s *jsonObjects) stub(apiVersion, kind string) []byte {
	stub, _ := json.Marshal(metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}) // strings cannot fail
	return stub
}

// findKind reads until it has passed the apiVersion and the kind, which servers put first or nearly so.
func (p *parser) findKind() {
	for more := p.open('{', '}'); more; more = p.more('}') {
		if p.key(); p.apiVersion.seen && p.kind.seen {
			return
		}
		p.raw()
	}
}

// root reads the whole input into obj.
func (p *parser) root(obj runtime.Object) {
	switch obj := obj.(type) {
	case *unstructured.Unstructured:
		obj.Object = p.anyObject()
	case *unstructured.UnstructuredList:
		p.unstructuredList(obj)
	case runtime.Unstructured:
		decline()
	default:
		v := reflect.ValueOf(obj).Elem()
		plan := planOf(v.Type())
		declineIf(plan.method != asStruct)
		p.structValue(plan.fields, v)
	}
	p.end()
}

// jsonEvents takes apart the frames of one watch. Its Decode follows each frame that reader returns,
// on the same goroutine, and relies on the reader's check of the syntax.
type jsonEvents struct {
	runtime.Serializer
	reader   *frameReader
	response *response
}

func (s *jsonEvents) Decode(frame []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	event, isEvent := into.(*metav1.WatchEvent)
	if isEvent && s.reader.frameMembers == 2 && s.reader.frameSize == len(frame) {
		if eventType, object := splitJSONEvent(frame); object != nil {
			*event = metav1.WatchEvent{Type: eventType, Object: runtime.RawExtension{Raw: s.response.copyOfObject(object)}}
			return event, &schema.GroupVersionKind{}, nil
		}
	}
	return s.Serializer.Decode(frame, defaults, into)
}

// splitJSONEvent is given a valid object of two members. It returns a nil object unless they are
// written as API servers write them.
func splitJSONEvent(frame []byte) (eventType string, object []byte) {
	rest, ok := bytes.CutPrefix(frame, []byte(`{"type":"`))
	name, rest, _ := bytes.Cut(rest, []byte(`"`))
	eventType = knownEventType(name)
	if !ok || eventType == "" || !bytes.HasPrefix(rest, []byte(`,"object":{`)) || !bytes.HasSuffix(rest, []byte("}}")) {
		return "", nil
	}
	return eventType, rest[len(`,"object":`) : len(rest)-1]
}

// knownEventType returns name as a string without allocating, or "" if it is no type of event.
func knownEventType(name []byte) string {
	for _, known := range [...]watch.EventType{watch.Modified, watch.Added, watch.Deleted, watch.Bookmark, watch.Error} {
		if string(name) == string(known) {
			return string(known)
		}
	}
	return ""
}
