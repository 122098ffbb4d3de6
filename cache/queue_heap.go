package cache

import (
	"container/heap"
	"errors"

	"example.com/reinform/internal/shrink"
)

var errHeapClosed = errors.New("heap is closed")

// LessFunc reports whether its first argument leaves a [Heap] before its second.
// It runs under the heap's lock.
type LessFunc func(any, any) bool

// Heap is a priority queue with one object for each key. It is safe for
// concurrent use. Once it is closed, nothing can be added.
type Heap struct {
	waitingRoom
	*heapContents // behind a pointer, because client-go's Heap is comparable
}

type heapContents struct {
	keyFunc KeyFunc
	byKey   shrink.Map[string, *heapEntry]
	order   heapOrder
}

// NewHeap returns an empty Heap.
func NewHeap(keyFn KeyFunc, lessFn LessFunc) *Heap {
	h := &Heap{heapContents: &heapContents{keyFunc: keyFn, order: heapOrder{less: lessFn}}}
	h.byKey.Keep = keptRoom
	h.init()
	return h
}

// Add inserts obj, in the place of any object with the same key.
func (h *Heap) Add(obj any) error { return h.add(obj, true) }

// Update does what Add does.
func (h *Heap) Update(obj any) error { return h.add(obj, true) }

// AddIfNotPresent inserts obj unless its key is there. A consumer can use it to
// retry an object without overwriting a newer one.
func (h *Heap) AddIfNotPresent(obj any) error { return h.add(obj, false) }

func (h *Heap) add(obj any, overwrite bool) error {
	key, err := keyOrKeyError(h.keyFunc, obj)
	if err != nil {
		return err
	}
	return h.whileOpen(func() error {
		h.put(key, obj, overwrite)
		return nil
	})
}

// BulkAdd adds the objects of list before any of them can be popped. It stops
// at the first failing key, and keeps the objects before it.
func (h *Heap) BulkAdd(list []any) error {
	return h.whileOpen(func() error {
		for _, obj := range list {
			key, err := keyOrKeyError(h.keyFunc, obj)
			if err != nil {
				return err
			}
			h.put(key, obj, true)
		}
		return nil
	})
}

// whileOpen runs insert under the lock, and wakes consumers however it ends.
func (h *Heap) whileOpen(insert func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.IsClosed() {
		return errHeapClosed
	}
	defer h.changed.Broadcast()
	return insert()
}

func (h *Heap) put(key string, obj any, overwrite bool) {
	switch entry := h.byKey.Entries[key]; {
	case entry == nil:
		entry = &heapEntry{key: key, obj: obj}
		h.byKey.Set(key, entry)
		heap.Push(&h.order, entry)
	case overwrite:
		entry.obj = obj
		heap.Fix(&h.order, entry.position)
	}
}

// Delete removes the object with obj's key. It is an error if there is none.
func (h *Heap) Delete(obj any) error {
	key, err := keyOrKeyError(h.keyFunc, obj)
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	entry := h.byKey.Entries[key]
	if entry == nil {
		return errors.New("object not found")
	}
	heap.Remove(&h.order, entry.position)
	h.byKey.Take(key)
	return nil
}

// Pop waits for an object, and removes and returns the least. It fails if the
// heap is closed and empty, or if that object is nil.
func (h *Heap) Pop() (any, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.await(h.order.Len) {
		return nil, errHeapClosed
	}
	least := heap.Pop(&h.order).(*heapEntry)
	h.byKey.Take(least.key)
	if least.obj == nil {
		return nil, errors.New("object was removed from heap data")
	}
	return least.obj, nil
}

// Get returns the object with obj's key, and whether there is one.
func (h *Heap) Get(obj any) (any, bool, error) {
	key, err := keyOrKeyError(h.keyFunc, obj)
	if err != nil {
		return nil, false, err
	}
	return h.GetByKey(key)
}

// GetByKey returns the object with key, and whether there is one.
func (h *Heap) GetByKey(key string) (any, bool, error) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if entry := h.byKey.Entries[key]; entry != nil {
		return entry.obj, true, nil
	}
	return nil, false, nil
}

// List returns the objects, in no particular order.
func (h *Heap) List() []any {
	return listHeap(h, func(e *heapEntry) any { return e.obj })
}

// ListKeys returns the keys, in no particular order.
func (h *Heap) ListKeys() []string {
	return listHeap(h, func(e *heapEntry) string { return e.key })
}

func listHeap[T any](h *Heap, part func(*heapEntry) T) []T {
	h.mu.RLock()
	defer h.mu.RUnlock()
	parts := make([]T, h.order.Len())
	for i, entry := range h.order.entries {
		parts[i] = part(entry)
	}
	return parts
}

type heapEntry struct {
	key      string
	obj      any
	position int // in heapOrder.entries
}

// heapOrder is the heap.Interface of a Heap.
type heapOrder struct {
	entries []*heapEntry
	less    LessFunc
}

func (o *heapOrder) Len() int { return len(o.entries) }

func (o *heapOrder) Less(i, j int) bool { return o.less(o.entries[i].obj, o.entries[j].obj) }

func (o *heapOrder) Swap(i, j int) {
	a, b := o.entries[i], o.entries[j]
	o.entries[i], b.position = b, i
	o.entries[j], a.position = a, j
}

func (o *heapOrder) Push(x any) {
	entry := x.(*heapEntry)
	entry.position = len(o.entries)
	o.entries = append(o.entries, entry)
}

func (o *heapOrder) Pop() any {
	entry := o.entries[len(o.entries)-1]
	o.entries = shrink.DropLast(o.entries)
	return entry
}
