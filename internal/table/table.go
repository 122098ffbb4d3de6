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
