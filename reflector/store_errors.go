package reflector

import (
	"container/list"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// storeErrors holds the objects whose latest state the sink did not take, for the status. Each list
// starts a new one, and an object leaves when a later event mends it. The zero value is empty.
type storeErrors struct {
	errors   list.List // of error, the latest last
	byObject map[objectID]*list.Element
}

type objectID struct {
	namespace, name string
	uid             types.UID
}

func idOf(object metav1.Object) objectID {
	return objectID{object.GetNamespace(), object.GetName(), object.GetUID()}
}

// set records the sink's answer, which may be nil, for an object.
func (r *storeErrors) set(id objectID, err error) {
	if earlier := r.byObject[id]; earlier != nil {
		r.errors.Remove(earlier)
		if delete(r.byObject, id); len(r.byObject) == 0 {
			r.byObject = nil
		}
	}
	if err == nil {
		return
	}
	if r.byObject == nil {
		r.byObject = map[objectID]*list.Element{}
	}
	name := types.NamespacedName{Namespace: id.namespace, Name: id.name}.String()
	if id.namespace == "" {
		name = id.name
	}
	r.byObject[id] = r.errors.PushBack(fmt.Errorf("unable to store %s: %w", name, err))
}

func (r *storeErrors) latest() error {
	if last := r.errors.Back(); last != nil {
		return last.Value.(error)
	}
	return nil
}
