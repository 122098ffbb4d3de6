package reflector

import (
	"container/list"
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"example.com/reinform/internal/shrink"
)

// storeErrors holds the objects whose latest state the sink did not take, for the status. Each list
// starts a new one, and an object leaves when a later event mends it. The zero value is empty.
type storeErrors struct {
	mu       sync.Mutex // guards the rest
	errors   list.List  // of *storeError, the latest last
	byObject shrink.Map[objectID, *list.Element]
}

// A storeError is worded only when somebody reads it.
type storeError struct {
	id    objectID
	cause error
}

func (e *storeError) Unwrap() error { return e.cause }

func (e *storeError) Error() string {
	name := e.id.name
	if e.id.namespace != "" {
		name = e.id.namespace + "/" + name
	}
	return fmt.Sprintf("unable to store %s: %v", name, e.cause)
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
	if err == nil && r.errors.Len() == 0 {
		return // only this goroutine writes
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if earlier, ok := r.byObject.Take(id); ok {
		r.errors.Remove(earlier)
	}
	if err != nil {
		r.byObject.Set(id, r.errors.PushBack(&storeError{id, err}))
	}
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
