package table

import "example.com/reinform/internal/shrink"

// Contents are a table's objects and indexes. Their methods take no lock.
type Contents struct {
	rows    *Rows    // nil until the first write
	indexes []*index // one for each indexer
	peak    int      // the greatest size since they were built; only the writer uses it
}

// noRows stays empty.
var noRows Rows

// Rows returns the objects, which must not be changed.
func (c *Contents) Rows() *Rows {
	if c.rows == nil {
		return &noRows
	}
	return c.rows
}

// AppendValues appends, sorted and distinct, the values that an index remembers
// for key. It runs no index function.
func (c *Contents) AppendValues(out []string, number int, key string) []string {
	if found, exists := c.Rows().find(key); exists {
		return c.indexes[number].appendValues(out, found.slot)
	}
	return out
}

// SnapshotWith returns the objects that have a value in an index, and keeps no others alive.
func (c *Contents) SnapshotWith(number int, value string) Snapshot {
	var scoped Rows
	for slot := range membersOf(c.indexes[number].lookup(value), false).all {
		scoped.keys.push(c.rows.keys.at(slot))
		scoped.objects.push(c.rows.objects.at(slot))
	}
	return scoped.view()
}

// notePeak returns the number of entries in all maps, which is what holds memory.
func (c *Contents) notePeak() (size int) {
	size = c.Rows().Len()
	for _, x := range c.indexes {
		size += len(x.numbers) + len(x.several)
	}
	c.peak = max(c.peak, size)
	return size
}

// compactIfDue follows a write, outside mu. It runs no index function.
func (t *Table) compactIfDue() {
	old := &t.contents
	if size := old.notePeak(); !shrink.Due(size, old.peak) {
		return
	}
	compact := Contents{rows: new(Rows), indexes: make([]*index, len(old.indexes))}
	compact.rows.Reserve(old.Rows().Len())
	for i := range compact.indexes {
		compact.indexes[i] = new(index)
	}
	var values []string
	for slot := range uint32(old.Rows().keys.n) {
		if obj := old.rows.objects.at(slot); !isVacant(obj) {
			moved := compact.rows.add(old.rows.keys.at(slot), obj)
			for i, x := range old.indexes {
				values = x.appendValues(values[:0], slot)
				compact.indexes[i].assign(moved, values)
			}
		}
	}
	compact.notePeak()
	t.mu.Lock()
	t.contents = compact
	t.mu.Unlock()
}
