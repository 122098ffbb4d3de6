package table

import (
	"slices"
	"sync"
)

// An Indexer says under which values an object is found.
type Indexer struct {
	Name   string
	Values func(obj any) ([]string, error)
	// Single, if set, is a shortcut that allocates nothing. When it reports
	// true, Values would have returned just that value.
	Single func(obj any) (string, bool)
}

// A Table is a set of objects by key, with indexes and a version. It is safe
// for concurrent use, and the zero value is empty.
type Table struct {
	// writing is held by the one Writer, which may read the fields below
	// without mu. It is taken before mu.
	writing sync.Mutex
	scratch []values // guarded by writing

	mu       sync.RWMutex // guards the rest
	rows     *Rows        // nil until the first write
	indexers []Indexer
	indexes  []*index // one for each indexer
	version  string
}

// noRows stays empty.
var noRows Rows

func (t *Table) contents() *Rows {
	if t.rows == nil {
		return &noRows
	}
	return t.rows
}

// Len returns the number of objects.
func (t *Table) Len() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.contents().Len()
}

// Version returns the version that the last write gave.
func (t *Table) Version() string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.version
}

// Get returns the object with this key.
func (t *Table) Get(key string) (obj any, exists bool) {
	t.mu.RLock()
	obj, exists = t.contents().Get(key)
	t.mu.RUnlock()
	return obj, exists
}

// Snapshot returns the present contents, in constant time.
func (t *Table) Snapshot() Snapshot {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.contents().Snapshot()
}

// Objects returns all objects in a new slice.
func (t *Table) Objects() []any {
	t.mu.RLock()
	return copyAndUnlock(t, &t.contents().objects)
}

// Keys returns all keys in a new slice.
func (t *Table) Keys() []string {
	t.mu.RLock()
	return copyAndUnlock(t, &t.contents().keys)
}

// copyAndUnlock copies a long vector outside the lock. A short one is not
// frozen, which would cost the next writer as much as the copy costs here.
func copyAndUnlock[T any](t *Table, v *vector[T]) []T {
	if v.n <= 4*pageLen {
		defer t.mu.RUnlock()
		return v.clone()
	}
	frozen := v.freeze()
	t.mu.RUnlock()
	return frozen.clone()
}

// Indexers returns the indexers. The result must not be changed.
func (t *Table) Indexers() []Indexer {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.indexers
}

// IndexNumber returns the position of an indexer in Indexers, which never changes.
func IndexNumber(indexers []Indexer, name string) (int, bool) {
	i := slices.IndexFunc(indexers, func(x Indexer) bool { return x.Name == name })
	return i, i >= 0
}

// ObjectsWith returns the objects that have any of the values in an index, each once.
func (t *Table) ObjectsWith(number int, values ...string) []any {
	if len(values) == 1 {
		return t.AppendObjectsWith([]any{}, number, values[0])
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	x, objects := t.indexes[number], &t.contents().objects.view
	var slots []uint32
	for _, value := range values {
		b := x.lookup(value)
		for position := range uint32(b.len()) {
			slots = append(slots, *b.member(position))
		}
	}
	slices.Sort(slots)
	slots = slices.Compact(slots)
	out := make([]any, len(slots))
	for i, slot := range slots {
		out[i] = objects.at(slot)
	}
	return out
}

// AppendObjectsWith appends the objects that have a value in an index.
func (t *Table) AppendObjectsWith(out []any, number int, value string) []any {
	t.mu.RLock()
	defer t.mu.RUnlock()
	b := t.indexes[number].lookup(value)
	if room := len(out) + b.len(); room > cap(out) {
		out = append(make([]any, 0, room), out...)
	}
	return appendMembers(out, b, &t.contents().objects.view)
}

// KeysWith returns the keys of the objects that have a value in an index.
func (t *Table) KeysWith(number int, value string) []string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	b := t.indexes[number].lookup(value)
	return appendMembers(make([]string, 0, b.len()), b, &t.contents().keys.view)
}

// Values returns the values in an index that some object has.
func (t *Table) Values(number int) []string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	x := t.indexes[number]
	out := make([]string, 0, x.ids.used)
	for i := range x.buckets {
		if b := &x.buckets[i]; b.size > 0 {
			out = append(out, b.value)
		}
	}
	return out
}
