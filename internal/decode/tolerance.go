package decode

import (
	"context"
	"crypto/rand"
	"errors"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// maxRemembered bounds the stand-ins that a Tolerance remembers by their identity.
const maxRemembered = 1024

// Tolerance lets the lists and watches of one informer go on past an object that is well-formed but
// does not fit its Go type. A stand-in of that type takes its place, with nothing but its metadata.
// Whoever sets a Tolerance must offer every object to [Tolerance.Take].
//
// A stand-in carries its own proof: a random mark and the error, in metadata.selfLink, which servers
// no longer set. So it is recognised in any copy and at any time, and one that is dropped leaves
// nothing behind. For a ListerWatcher that builds new metadata, a bounded number of stand-ins are also
// remembered by their identity.
//
// Its methods may be called concurrently. A nil Tolerance tolerates nothing.
type Tolerance struct {
	goType       reflect.Type // what the objects point to; nil if they cannot have stand-ins
	fitsAnything bool         // they are unstructured, and need none
	mark         string

	used, hasMadeStandIn atomic.Bool

	mu         sync.Mutex
	remembered map[identity]error
}

// identity tells one state of one object from all others.
type identity struct {
	namespace, name, resourceVersion string
	uid                              types.UID
}

func identityOf(m *metav1.ObjectMeta) identity {
	return identity{m.Namespace, m.Name, m.ResourceVersion, m.UID}
}

// NewTolerance returns a Tolerance for objects of example's Go type. It makes stand-ins only if that
// type embeds a metav1.ObjectMeta.
func NewTolerance(example runtime.Object) *Tolerance {
	t := &Tolerance{mark: "undecodable " + rand.Text() + ": "}
	_, t.fitsAnything = example.(runtime.Unstructured)
	if pointer := reflect.TypeOf(example); pointer != nil && pointer.Kind() == reflect.Pointer && objectMetaOf(newObject(pointer.Elem())) != nil {
		t.goType = pointer.Elem()
	}
	return t
}

// objectMetaOf returns the metadata of obj, or nil if it is not a metav1.ObjectMeta.
func objectMetaOf(obj runtime.Object) (m *metav1.ObjectMeta) {
	if accessor, ok := obj.(metav1.ObjectMetaAccessor); ok {
		defer func() { _ = recover() }() // the method may be promoted through a nil pointer
		m, _ = accessor.GetObjectMeta().(*metav1.ObjectMeta)
	}
	return m
}

type toleranceKey struct{}

// WithTolerance applies t to the lists and watches that are made with the returned context. A nil t
// ends the effect of an outer one.
func WithTolerance(ctx context.Context, t *Tolerance) context.Context {
	return context.WithValue(ctx, toleranceKey{}, t)
}

func toleranceOf(ctx context.Context) *Tolerance {
	t, _ := ctx.Value(toleranceKey{}).(*Tolerance)
	return t
}

// Used reports whether t has been in effect for a list or a watch. It is not where rest is unpatched,
// the fast path is off, the serializer is not a stock one, the context does not reach the request,
// or the Go type cannot have stand-ins.
func (t *Tolerance) Used() bool { return t != nil && t.used.Load() }

func (t *Tolerance) markUsed() {
	if t != nil && (t.goType != nil || t.fitsAnything) && !t.used.Load() {
		t.used.Store(true)
	}
}

// Take returns the decoding error if obj is a stand-in, and else nil. It forgets the stand-in and
// clears its mark, so it answers once for each.
func (t *Tolerance) Take(obj runtime.Object) error {
	if t == nil || !t.hasMadeStandIn.Load() {
		return nil
	}
	m := objectMetaOf(obj)
	if m == nil {
		return nil
	}
	err := t.forget(m)
	if text, marked := strings.CutPrefix(m.SelfLink, t.mark); marked {
		m.SelfLink = ""
		if err == nil {
			err = errors.New(text)
		}
	}
	return err
}

func (t *Tolerance) forget(m *metav1.ObjectMeta) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.remembered[identityOf(m)]
	delete(t.remembered, identityOf(m))
	return err
}

// standIn returns the stand-in for an object that failed with cause.
func (t *Tolerance) standIn(m *metav1.ObjectMeta, cause error) runtime.Object {
	obj := newObject(t.goType)
	m.SelfLink = t.mark + cause.Error()
	*objectMetaOf(obj) = *m

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.remembered == nil {
		t.remembered = map[identity]error{}
	}
	for id := range t.remembered {
		if len(t.remembered) < maxRemembered {
			break
		}
		delete(t.remembered, id)
	}
	t.remembered[identityOf(m)] = cause
	t.hasMadeStandIn.Store(true)
	return obj
}

// sawGood is told of each object or list that was decoded. An object can come to fit without a new
// resourceVersion, as when a conversion webhook is mended, and must not be taken for its stand-in.
func (t *Tolerance) sawGood(obj runtime.Object) {
	if t == nil || !t.hasMadeStandIn.Load() {
		return
	}
	if m := objectMetaOf(obj); m != nil {
		_ = t.forget(m)
	} else if items, isList := listItems(obj); isList {
		for i := range items.Len() {
			if item := reflect.Indirect(items.Index(i)); item.IsValid() && item.Type() == t.goType {
				t.sawGood(addressOf[runtime.Object](item))
			}
		}
	}
}
