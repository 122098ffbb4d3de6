package table

import "iter"

// Rows is a set of objects by key, with no indexes and no lock. The zero value
// is empty. Objects keep the order of their first Put until one is deleted.
type Rows struct {
	slots   finder[string]
	keys    vector[string]
	objects vector[any]
}

// Len returns the number of objects.
func (r *Rows) Len() int { return r.keys.n }

// Reserve makes room for n more objects.
func (r *Rows) Reserve(n int) { r.slots.reserve(r.Len() + n) }

// Get returns the object with this key.
func (r *Rows) Get(key string) (obj any, exists bool) {
	_, obj, exists = r.find(hashOf(key), key)
	return obj, exists
}

// At returns the object at a position below Len.
func (r *Rows) At(i int) (key string, obj any) {
	return r.keys.at(uint32(i)), r.objects.at(uint32(i))
}

func (r *Rows) find(hash uint32, key string) (uint32, any, bool) {
	for slot, candidate := range r.slots.candidates(hash) {
		// The object is read before the key is compared, so that the cache misses overlap.
		if obj := r.objects.at(slot); candidate == key {
			return slot, obj, true
		}
	}
	return 0, nil, false
}

// Put stores obj and returns the object that it replaces.
func (r *Rows) Put(key string, obj any) (old any, existed bool) {
	_, old, existed = r.put(key, obj)
	return old, existed
}

func (r *Rows) put(key string, obj any) (slot uint32, old any, existed bool) {
	hash := hashOf(key)
	if slot, old, existed = r.find(hash, key); existed {
		r.objects.set(slot, obj)
		return slot, old, true
	}
	slot = uint32(r.Len())
	r.slots.insert(hash, slot, key)
	r.keys.push(key)
	r.objects.push(obj)
	return slot, nil, false
}

// Delete removes key if it is present.
func (r *Rows) Delete(key string) { r.delete(key) }

// delete returns the slot that key had, which the last object now has.
func (r *Rows) delete(key string) (slot uint32, old any, existed bool) {
	if r.Len() == 0 {
		return 0, nil, false
	}
	last := uint32(r.Len() - 1)
	hash, lastHash := hashOf(key), hashOf(r.keys.at(last)) // early, so that the cache misses overlap
	if slot, old, existed = r.find(hash, key); !existed {
		return 0, nil, false
	}
	r.slots.remove(hash, slot)
	if last != slot {
		r.slots.renumber(lastHash, last, slot)
	}
	r.keys.swapRemove(slot)
	r.objects.swapRemove(slot)
	return slot, old, true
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

// Objects returns the objects in a new slice.
func (s Snapshot) Objects() []any { return s.objects.clone() }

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
