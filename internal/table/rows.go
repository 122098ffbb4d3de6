package table

import (
	"iter"
	"slices"

	"example.com/reinform/internal/shrink"
)

// Up to searchedKeys keys are searched in turn, since most stores in a large
// process are nearly empty and a map takes 400 bytes.
const searchedKeys = 8

// Rows is a set of objects by key, with no indexes and no lock. The zero value
// is empty. Objects keep the order of their first Put until one is deleted.
type Rows struct {
	byKey   shrink.Map[string, row] // nil until there have been more than searchedKeys
	keys    vector[string]
	objects vector[any]
}

// A row repeats its slot's object, which saves a lookup a cache miss.
type row struct {
	object any
	slot   uint32
}

// Len returns the number of objects.
func (r *Rows) Len() int { return r.keys.n }

// Reserve tells empty rows how many objects are coming.
func (r *Rows) Reserve(n int) {
	if r.Len() == 0 && n > searchedKeys {
		r.byKey.Entries = make(map[string]row, n)
	}
}

// Get returns the object with this key.
func (r *Rows) Get(key string) (obj any, exists bool) {
	found, exists := r.find(key)
	return found.object, exists
}

// At returns the object at a position below Len.
func (r *Rows) At(i int) (key string, obj any) {
	return r.keys.at(uint32(i)), r.objects.at(uint32(i))
}

func (r *Rows) find(key string) (found row, exists bool) {
	if r.byKey.Entries != nil || r.Len() == 0 {
		found, exists = r.byKey.Entries[key]
	} else if slot := slices.Index(r.keys.run(0), key); slot >= 0 {
		found, exists = row{r.objects.at(uint32(slot)), uint32(slot)}, true
	}
	return found, exists
}

// Put stores obj and returns the object that it replaces.
func (r *Rows) Put(key string, obj any) (old any, existed bool) {
	_, old, existed = r.put(key, obj)
	return old, existed
}

func (r *Rows) put(key string, obj any) (slot uint32, old any, existed bool) {
	found, existed := r.find(key)
	if slot = found.slot; !existed {
		slot = r.keys.push(key)
	}
	r.objects.set(slot, obj)
	if r.byKey.Entries != nil {
		r.enter(slot)
	} else if r.Len() > searchedKeys {
		for each := range uint32(r.Len()) {
			r.enter(each)
		}
	}
	return slot, found.object, existed
}

// enter writes a slot into byKey. It takes the key from keys, so that the two share its bytes.
func (r *Rows) enter(slot uint32) { r.byKey.Set(r.keys.at(slot), row{r.objects.at(slot), slot}) }

// Delete removes key, and reports whether it was present.
func (r *Rows) Delete(key string) (existed bool) {
	_, _, existed = r.delete(key)
	return existed
}

// delete returns the slot that key had, which the last object now has.
func (r *Rows) delete(key string) (slot uint32, old any, existed bool) {
	found, existed := r.find(key)
	if !existed {
		return 0, nil, false
	}
	delete(r.byKey.Entries, key)
	r.keys.swapRemove(found.slot)
	r.objects.swapRemove(found.slot)
	if r.byKey.Entries != nil && int(found.slot) < r.Len() {
		r.enter(found.slot)
	}
	return found.slot, found.object, true
}

// Snapshot returns the present contents, in constant time.
func (r *Rows) Snapshot() Snapshot { return Snapshot{r.keys.freeze(), r.objects.freeze()} }

// A Snapshot is a set of objects that never changes. The zero value is empty.
type Snapshot struct {
	keys    view[string]
	objects view[any]
}

// Len returns the number of objects.
func (s Snapshot) Len() int { return s.objects.n }

// Run returns the object at position i, which must be below Len, and some that
// follow it. The result is shared and must not be changed.
func (s Snapshot) Run(i int) []any { return s.objects.run(i) }

// All yields each key with its object.
func (s Snapshot) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := range uint32(s.Len()) {
			if !yield(s.keys.at(i), s.objects.at(i)) {
				return
			}
		}
	}
}
