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

// A Table is a set of objects by key, with indexes and a resourceVersion. It is
// safe for concurrent use, and the zero value is empty.
type Table struct {
	// writing is held by the one Writer, which may read the fields below
	// without mu. It is taken before mu.
	writing sync.Mutex
	scratch []values // guarded by writing

	mu       readersLock // guards the rest
	contents Contents
	indexers []Indexer
	version  string
}

// Contents are a table's objects and indexes. Their methods take no lock.
type Contents struct {
	rows    *Rows    // nil until the first write
	indexes []*index // one for each indexer
}

// noRows stays empty.
var noRows Rows

// Rows returns the objects, which must not be changed.
func (c Contents) Rows() *Rows {
	if c.rows == nil {
		return &noRows
	}
	return c.rows
}

// AppendValues appends, sorted and distinct, the values that an index remembers
// for key. It runs no index function.
func (c Contents) AppendValues(out []string, number int, key string) []string {
	if found, exists := c.Rows().find(key); exists {
		var one [1]membership
		for _, m := range c.indexes[number].memberships(found.slot, &one) {
			out = append(out, c.indexes[number].valueOf(m))
		}
	}
	return out
}

// SnapshotWith returns the objects that have a value in an index, and keeps no others alive.
func (c Contents) SnapshotWith(number int, value string) Snapshot {
	var keys vector[string]
	var objects vector[any]
	for slot := range membersOf(c.indexes[number].buckets.Entries[value], false).all {
		key, obj := c.rows.At(int(slot))
		keys.push(key)
		objects.push(obj)
	}
	return Snapshot{keys.view, objects.view}
}

// Len returns the number of objects.
func (t *Table) Len() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.contents.Rows().Len()
}

// Version returns the resourceVersion that the last write gave.
func (t *Table) Version() string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.version
}

// Get returns the object with this key.
func (t *Table) Get(key string) (obj any, exists bool) {
	t.mu.RLock()
	found, exists := t.contents.Rows().find(key)
	t.mu.RUnlock()
	return found.object, exists
}

// Snapshot returns the present contents, in constant time.
func (t *Table) Snapshot() Snapshot {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.contents.Rows().Snapshot()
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
