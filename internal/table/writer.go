package table

import (
	"cmp"
	"fmt"
	"slices"
)

// A Writer has the sole right to change a table, from Lock until Unlock.
//
// Readers see each call take effect at once or not at all. If an index function
// returns an error, the change is made all the same, the object is left out of
// that index, and the first such error is returned. If one panics, nothing changes.
type Writer struct{ t *Table }

// Lock waits until no other Writer is in use.
func (t *Table) Lock() Writer {
	t.writing.Lock()
	return Writer{t}
}

// Unlock ends the use of w.
func (w Writer) Unlock() { w.t.writing.Unlock() }

// Contents returns what the table holds, for use until the next write or Unlock.
func (w Writer) Contents() *Contents { return &w.t.contents }

// A Version optionally sets the table's resourceVersion along with a change.
type Version struct {
	Value string
	Set   bool
}

// A Change stores an object or deletes a key.
type Change struct {
	Key    string
	Object any
	Delete bool
}

// values is what one indexer said about one object, sorted and distinct.
type values struct {
	single   [1]string
	isSingle bool
	list     []string
}

func (v *values) compute(x *Indexer, key string, obj any) error {
	*v = values{}
	if obj == nil {
		return nil
	}
	if x.Single != nil {
		if v.single[0], v.isSingle = x.Single(obj); v.isSingle {
			return nil
		}
	}
	list, err := x.Values(obj)
	if err != nil {
		return fmt.Errorf("unable to calculate an index entry for key %q on index %q: %v", key, x.Name, err) //nolint:errorlint // Upstream does not wrap it.
	}
	if v.isSingle = len(list) == 1; v.isSingle {
		v.single[0] = list[0]
	} else {
		// The function may use its slice again before this one is applied.
		v.list = slices.Clone(list)
		slices.Sort(v.list)
		v.list = slices.Compact(v.list)
	}
	return nil
}

func (v *values) all() []string {
	if v.isSingle {
		return v.single[:]
	}
	return v.list
}

// prepare runs every index function on c, into out.
func (t *Table) prepare(c Change, out []values) (err error) {
	if c.Delete {
		return nil
	}
	for i := range t.indexers {
		if failed := out[i].compute(&t.indexers[i], c.Key, c.Object); err == nil {
			err = failed
		}
	}
	return err
}

// apply needs mu.
func (c *Contents) apply(change Change, prepared []values) (old any, existed bool) {
	if c.rows == nil {
		c.rows = new(Rows)
	}
	var slot uint32
	if !change.Delete {
		slot, old, existed = c.rows.put(change.Key, change.Object)
		for i, x := range c.indexes {
			x.assign(slot, prepared[i].all())
		}
	} else if slot, old, existed = c.rows.delete(change.Key); existed {
		for _, x := range c.indexes {
			x.assign(slot, nil)
		}
	}
	return old, existed
}

// setVersion needs mu.
func (t *Table) setVersion(v Version) {
	if v.Set {
		t.version = v.Value
	}
}

// Apply makes one change, and returns the object that had the key before.
func (w Writer) Apply(c Change, v Version) (old any, existed bool, err error) {
	t := w.t
	err = t.prepare(c, t.scratch)
	t.mu.Lock()
	old, existed = t.contents.apply(c, t.scratch)
	t.setVersion(v)
	t.mu.Unlock()
	t.compactIfDue()
	return old, existed, err
}

// ApplyAll makes the changes in order, as one.
func (w Writer) ApplyAll(changes []Change, v Version) (err error) {
	t, width := w.t, len(w.t.indexers)
	prepared := make([]values, len(changes)*width)
	for i, c := range changes {
		err = cmp.Or(err, t.prepare(c, prepared[i*width:]))
	}
	t.mu.Lock()
	for i, c := range changes {
		t.contents.apply(c, prepared[i*width:])
	}
	t.setVersion(v)
	t.mu.Unlock()
	t.compactIfDue()
	return err
}

// Exchange puts obj in the place of the object with this key, which must exist.
// The indexes and the resourceVersion stay as they are.
func (w Writer) Exchange(key string, obj any) {
	w.t.mu.Lock()
	defer w.t.mu.Unlock()
	w.t.contents.rows.put(key, obj)
}

// Replace makes rows the table's contents, and returns the former contents. The caller gives up rows.
func (w Writer) Replace(rows *Rows, v Version) (old *Contents, err error) {
	t := w.t
	indexes, err := build(t.indexers, rows)
	t.mu.Lock()
	defer t.mu.Unlock()
	former := t.contents
	t.contents = Contents{rows, indexes, rows.keys.n}
	t.contents.notePeak()
	t.setVersion(v)
	return &former, err
}

// AddIndexers indexes the present objects, and later ones, in more ways. The
// names must be new.
func (w Writer) AddIndexers(more []Indexer) error {
	t := w.t
	indexes, err := build(more, t.contents.Rows())
	t.mu.Lock()
	defer t.mu.Unlock()
	t.indexers = slices.Concat(t.indexers, more)
	t.contents.indexes = slices.Concat(t.contents.indexes, indexes)
	t.contents.notePeak()
	t.scratch = make([]values, len(t.indexers))
	return err
}

func build(indexers []Indexer, rows *Rows) (indexes []*index, err error) {
	indexes = make([]*index, len(indexers))
	for i := range indexes {
		indexes[i] = new(index)
	}
	var v values
	for slot := range uint32(rows.keys.n) {
		key, obj := rows.keys.at(slot), rows.objects.at(slot)
		if isVacant(obj) {
			obj = nil // which has no values
		}
		for i, x := range indexes {
			if failed := v.compute(&indexers[i], key, obj); err == nil {
				err = failed
			}
			x.assign(slot, v.all())
		}
	}
	return indexes, err
}
