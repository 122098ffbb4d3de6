package table

// A result of up to shortResult items is copied under the readers' lock.
// Freezing it would cost the next write as much as the copy costs here.
const shortResult = 2 * pageLen

// Objects returns all objects in a new slice.
func (t *Table) Objects() []any {
	t.mu.RLock()
	return copyAndUnlock(t, &t.contents.Rows().objects)
}

// Keys returns all keys in a new slice.
func (t *Table) Keys() []string {
	t.mu.RLock()
	return copyAndUnlock(t, &t.contents.Rows().keys)
}

// Values returns the values in an index that some object has.
func (t *Table) Values(number int) []string {
	t.mu.RLock()
	return copyAndUnlock(t, &t.contents.indexes[number].values)
}

func copyAndUnlock[T any](t *Table, v *vector[T]) []T {
	if v.n <= shortResult {
		defer t.mu.RUnlock()
		return v.clone()
	}
	frozen := v.freeze()
	t.mu.RUnlock()
	return frozen.clone()
}

// CountWith returns the sum, over values, of the objects that have each in an index.
func (t *Table) CountWith(number int, values ...string) (n int) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, value := range values {
		n += t.contents.indexes[number].buckets.Entries[value].len()
	}
	return n
}

// ObjectsWith returns the objects that have any of the values in an index, each once.
func (t *Table) ObjectsWith(number int, values ...string) []any {
	t.mu.RLock()
	return selectAndUnlock(t, &t.contents.Rows().objects, number, values)
}

// KeysWith returns the keys of the objects that have a value in an index.
func (t *Table) KeysWith(number int, value string) []string {
	t.mu.RLock()
	return selectAndUnlock(t, &t.contents.Rows().keys, number, []string{value})
}

// selectAndUnlock returns what items holds for the slots that have any of the values.
func selectAndUnlock[T any](t *Table, items *vector[T], number int, values []string) []T {
	found, total := make([]members, 0, 1), 0
	for _, value := range values {
		if b := t.contents.indexes[number].buckets.Entries[value]; b != nil {
			total += b.len()
			found = append(found, membersOf(b, total > shortResult || len(values) > 1))
		}
	}
	from := items.view
	if total <= shortResult {
		defer t.mu.RUnlock()
	} else {
		from = items.freeze()
		t.mu.RUnlock()
	}
	if len(found) != 1 {
		return union(found, &from)
	}
	out := make([]T, total)
	out[0] = from.at(found[0].first)
	for i := 0; i < total-1; i += pageLen {
		for j, slot := range found[0].rest.run(i) {
			out[1+i+j] = from.at(slot)
		}
	}
	return out
}

// union takes memory for its result only, however much the buckets overlap.
func union[T any](buckets []members, from *view[T]) []T {
	largest := 0
	for _, m := range buckets {
		largest = max(largest, m.n)
	}
	out := make([]T, 0, largest)
	seen := make(map[uint32]uint64) // a bit for each slot
	for _, m := range buckets {
		for slot := range m.all {
			if word, bit := seen[slot/64], uint64(1)<<(slot%64); word&bit == 0 {
				seen[slot/64] = word | bit
				out = append(out, from.at(slot))
			}
		}
	}
	return out
}

// members are the slots of a bucket. Unless they were frozen, they are valid only until the next write.
type members struct {
	n     int
	first uint32
	rest  view[uint32]
}

func membersOf(b *bucket, freeze bool) members {
	switch {
	case b == nil:
		return members{}
	case b.rest == nil:
		return members{n: 1, first: b.first}
	case freeze:
		b.rest.freeze()
	}
	return members{b.len(), b.first, b.rest.view}
}

func (m members) all(yield func(slot uint32) bool) {
	if m.n == 0 || !yield(m.first) {
		return
	}
	for i := range uint32(m.rest.n) {
		if !yield(m.rest.at(i)) {
			return
		}
	}
}
