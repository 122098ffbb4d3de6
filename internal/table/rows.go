package table

import "iter"

// Up to searchedKeys keys are searched in turn, since most stores in a large
// process are nearly empty and a map takes 400 bytes.
const searchedKeys = 8

// Rows is a set of objects by key, with no indexes and no lock. The zero value
// is empty. Objects keep the order of their first Put until one is deleted.
type Rows struct {
	byKey   map[string]row // nil until there have been more than searchedKeys
	keys    vector[string]
	objects vector[any]
	vacant  vector[uint32] // the slots whose object is a vacancy
}

// A row repeats its slot's object, which saves a lookup a cache miss.
type row struct {
	object any
	slot   uint32
}

// A vacancy is the object of a slot that is not in use.
type vacancy struct{}

func isVacant(obj any) bool {
	_, vacant := obj.(vacancy)
	return vacant
}

// Len returns the number of objects.
func (r *Rows) Len() int { return r.keys.n - r.vacant.n }

// Reserve tells new rows how many objects are coming.
func (r *Rows) Reserve(n int) {
	if r.keys.n == 0 && n > searchedKeys {
		r.byKey = make(map[string]row, n)
	}
}

// Get returns the object with this key.
func (r *Rows) Get(key string) (obj any, exists bool) {
	found, exists := r.find(key)
	return found.object, exists
}

// All yields each key with its object. The rows must not change meanwhile.
func (r *Rows) All() iter.Seq2[string, any] { return r.view().All() }

func (r *Rows) find(key string) (found row, exists bool) {
	if r.byKey != nil {
		found, exists = r.byKey[key]
		return found, exists
	}
	for slot, candidate := range r.keys.head {
		if obj := r.objects.head[slot]; candidate == key && !isVacant(obj) {
			return row{obj, uint32(slot)}, true
		}
	}
	return row{}, false
}

// Put stores obj and returns the object that it replaces.
func (r *Rows) Put(key string, obj any) (old any, existed bool) {
	_, old, existed = r.put(key, obj)
	return old, existed
}

func (r *Rows) put(key string, obj any) (slot uint32, old any, existed bool) {
	found, existed := r.find(key)
	if !existed {
		return r.add(key, obj), nil, false
	}
	*r.objects.ref(found.slot) = obj
	if r.byKey != nil {
		// A map takes the key that it is given. This one shares its bytes with the slot's.
		r.byKey[r.keys.at(found.slot)] = row{obj, found.slot}
	}
	return found.slot, found.object, true
}

// add stores a key that is not present.
func (r *Rows) add(key string, obj any) uint32 {
	slot := reuse(&r.vacant, r.keys.n)
	if r.byKey == nil && slot == searchedKeys {
		r.byKey = make(map[string]row, searchedKeys+1)
		for slot, key := range r.keys.head {
			r.byKey[key] = row{r.objects.head[slot], uint32(slot)}
		}
	}
	*r.keys.ref(slot), *r.objects.ref(slot) = key, obj
	if r.byKey != nil {
		r.byKey[key] = row{obj, slot}
	}
	return slot
}

// Delete removes key, and reports whether it was present.
func (r *Rows) Delete(key string) (existed bool) {
	_, _, existed = r.delete(key)
	return existed
}

func (r *Rows) delete(key string) (slot uint32, old any, existed bool) {
	found, existed := r.find(key)
	if existed {
		delete(r.byKey, key)
		r.vacant.push(found.slot)
		*r.objects.ref(found.slot) = vacancy{} // the key stays, which saves a cache miss
	}
	return found.slot, found.object, existed
}

// Snapshot returns the present contents, in constant time.
func (r *Rows) Snapshot() Snapshot { return Snapshot{r.keys.freeze(), r.objects.freeze(), r.Len()} }

// view is Snapshot for use until the next change.
func (r *Rows) view() Snapshot { return Snapshot{r.keys.view, r.objects.view, r.Len()} }
