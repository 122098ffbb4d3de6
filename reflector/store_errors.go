package reflector

import (
	"container/list"
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// storeErrors holds the objects whose latest state the sink did not take, for the status. Each list
// starts a new one, and an object leaves when a later event mends it. The zero value is empty.
type storeErrors struct {
	mu       sync.Mutex // guards the rest
	errors   list.List  // of error, the latest last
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
	r.mu.Lock()
	defer r.mu.Unlock()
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

// latest returns the number of objects, and the errors of up to limit of them, the latest first.
func (r *storeErrors) latest(limit int) (count int, errs []error) {
	if r == nil {
		return 0, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for e := r.errors.Back(); e != nil && len(errs) < limit; e = e.Prev() {
		errs = append(errs, e.Value.(error))
	}
	return r.errors.Len(), errs
}
