package table

// A result of up to shortResult items is copied under the readers' lock.
// Freezing it would cost the next write as much as the copy costs here.
const shortResult = headLen

// Objects returns all objects in a new slice.
func (t *Table) Objects() []any {
	s, done := t.view()
	defer done(&t.mu)
	return occupied(&s, &s.objects)
}

// Keys returns all keys in a new slice.
func (t *Table) Keys() []string {
	s, done := t.view()
	defer done(&t.mu)
	return occupied(&s, &s.keys)
}

// view returns the rows for reading until done. Few are read under the lock, and more from a snapshot.
func (t *Table) view() (_ Snapshot, done func(*readersLock)) {
	t.mu.RLock()
	rows := t.contents.Rows()
	if rows.keys.n <= shortResult {
		return rows.view(), (*readersLock).RUnlock
	}
	defer t.mu.RUnlock()
	return rows.Snapshot(), func(*readersLock) {}
}

// occupied returns what items holds for the slots of s that are not vacant.
func occupied[T any](s *Snapshot, items *view[T]) []T {
	out := make([]T, s.n)
	for slot, n := 0, 0; n < s.n; {
		first, run := s.Run(slot)
		n += copy(out[n:], items.run(first)[:len(run)])
		slot = first + len(run)
	}
	return out
}

// Values returns the values in an index that some object has.
func (t *Table) Values(number int) []string {
	t.mu.RLock()
	x := t.contents.indexes[number]
	buckets, n := x.buckets.freeze(), len(x.numbers)
	t.mu.RUnlock()
	out := make([]string, 0, n)
	for _, run := range buckets.runs {
		for i := range run {
			if run[i].size > 0 {
				out = append(out, run[i].value)
			}
		}
	}
	return out
}

// CountWith returns the sum, over values, of the objects that have each in an index.
func (t *Table) CountWith(number int, values ...string) (n int) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, value := range values {
		n += int(t.contents.indexes[number].lookup(value).size)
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
		if b := t.contents.indexes[number].lookup(value); b.size > 0 {
			total += int(b.size)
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
	for i, run := range found[0].rest.runs {
		for j, slot := range run {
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

func membersOf(b bucket, freeze bool) members {
	m := members{n: int(b.size), first: b.first}
	if b.size > 1 && freeze {
		m.rest = b.rest.freeze()
	} else if b.size > 1 {
		m.rest = b.rest.view
	}
	return m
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
