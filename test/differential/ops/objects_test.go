package ops

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
)

// thing is the object of most tests. The sides share it, so nothing modifies it.
// Its label "fail" names the function that fails on it, and "tags" are index values.
type thing struct {
	metav1.TypeMeta
	metav1.ObjectMeta
}

func newThing(name string, version int) *thing {
	return &thing{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: strconv.Itoa(version)}}
}

func (o *thing) DeepCopyObject() runtime.Object { return &thing{o.TypeMeta, *o.ObjectMeta.DeepCopy()} }

func (o *thing) String() string { return describe(o) }

func describe(o metav1.Object) string {
	text := strings.TrimPrefix(o.GetNamespace()+"/", "/") + o.GetName() + "@" + o.GetResourceVersion()
	if o.GetGeneration() != 0 {
		text += fmt.Sprint("#", o.GetGeneration(), o.GetUID(), o.GetLabels())
	}
	return text + strings.Join(o.GetFinalizers(), "")
}

func oneOf[T any](p *pair, label string, choices ...T) T {
	return choices[rapid.IntRange(0, len(choices)-1).Draw(p.T, label)]
}

func (p *pair) flip(label string) bool { return rapid.Bool().Draw(p.T, label) }

func (p *pair) upTo(label string, most int) int { return rapid.IntRange(0, most).Draw(p.T, label) }

// rarely is true about one time in ten. rapid favours both ends of a range.
func (p *pair) rarely(label string) bool { return p.upTo(label, 7) == 5 }

var allKeys = []string{"a", "b", "x/a", "x/b", "y/a", "y/c"}

func (p *pair) key() string { return oneOf(p, "key", allKeys...) }

func (p *pair) version() string {
	if p.rarely("odd version") {
		return oneOf(p, "version", "", "0", "abc", "12345678901234567", "-3")
	}
	return strconv.Itoa(1 + p.upTo("version", 8))
}

// thing draws an object on which no function fails. No two look alike.
func (p *pair) thing() *thing {
	p.drawn++
	o := &thing{ObjectMeta: metav1.ObjectMeta{
		Name:            p.key(),
		ResourceVersion: p.version(),
		Generation:      p.drawn,
		UID:             oneOf[types.UID](p, "uid", "u", "v"),
		Labels:          map[string]string{"tags": oneOf(p, "tags", "r", "g", "r.g", "g.g.b", "")},
	}}
	if namespace, name, ok := strings.Cut(o.Name, "/"); ok {
		o.Namespace, o.Name = namespace, name
	}
	return o
}

// object draws a thing or, rarely, anything else that a container may be given.
func (p *pair) object() any {
	o := p.thing()
	if !p.rarely("odd object") {
		return o
	}
	switch kind := oneOf(p, "kind", "key", "transform", "tombstone", "empty tombstone", "explicit", "string", "nil"); kind {
	case "tombstone":
		return tombstone(p.key(), o)
	case "empty tombstone":
		return tombstone(p.key(), nil)
	case "explicit":
		return named{"ExplicitKey", p.key()}
	case "string":
		return "no object"
	case "nil":
		return nil
	default:
		o.Labels["fail"] = kind
		return o
	}
}

func (p *pair) objects() []any { return listOf(p, p.object) }

func listOf(p *pair, element func() any) []any {
	n := p.upTo("length", 5)
	if n == 0 && p.flip("nil list") {
		return nil
	}
	list := make([]any, n)
	for i := range list {
		list[i] = element()
	}
	return list
}

func tombstone(key string, obj any) named {
	return named{"DeletedFinalStateUnknown", fields{"Key": key, "Obj": obj}}
}

func failure(obj any, function string) error {
	if o, ok := obj.(*thing); ok && o.Labels["fail"] == function {
		return errors.New(function + " failed")
	}
	return nil
}

// keyFunc draws one of the side's own key functions, or one that can fail.
func (p *pair) keyFunc() any {
	if name := oneOf(p, "key function", "", "MetaNamespaceKeyFunc", "DeletionHandlingMetaNamespaceKeyFunc"); name != "" {
		return api[name]
	}
	return callback(func(s *side, args []any) []any {
		if err := failure(args[0], "key"); err != nil {
			return []any{"", err}
		}
		return s.do(nil, "MetaNamespaceKeyFunc", args[0])
	})
}

// transform draws nil, or a function that leaves one mark each time it is applied.
func (p *pair) transform() any {
	if !p.flip("transform") {
		return nil
	}
	return callback(func(s *side, args []any) []any {
		s.note("transform", args...)
		o, ok := args[0].(*thing)
		if err := failure(args[0], "transform"); err != nil || !ok {
			return []any{args[0], err}
		}
		o = o.DeepCopyObject().(*thing)
		o.Finalizers = append(o.Finalizers, "+")
		return []any{o}
	})
}

// byTag is an index function with no value, one, or several with repeats.
func byTag(obj any) ([]string, error) {
	if o, ok := obj.(*thing); ok && o.Labels["tags"] != "" {
		return strings.Split(o.Labels["tags"], "."), nil
	}
	return nil, nil
}

// byNamespace is an index function that never fails.
func byNamespace(obj any) ([]string, error) {
	if o, ok := obj.(metav1.Object); ok {
		return []string{o.GetNamespace()}, nil
	}
	return []string{}, nil
}

// byVersion is the one index function that can fail.
func byVersion(obj any) ([]string, error) {
	if o, ok := obj.(*thing); ok {
		return []string{o.ResourceVersion}, failure(o, "index")
	}
	return nil, nil
}
