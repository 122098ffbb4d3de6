package cache

import (
	"iter"
	"maps"
)

// worthShrinking reports whether a container should give back room. Waiting
// until three quarters are unused keeps the cost per removal constant, and small
// containers are left alone so that ordinary traffic does not allocate.
func worthShrinking(used, room int) bool {
	return room > 256 && used <= room/4
}

// shrinkingRing is a first-in first-out sequence whose memory follows its
// length. The zero value is empty.
type shrinkingRing[T any] struct {
	slots []T // its length is zero or a power of two
	head  int
	count int
}

func (r *shrinkingRing[T]) len() int { return r.count }

// at returns the slot of the element that has i others before it.
func (r *shrinkingRing[T]) at(i int) *T {
	return &r.slots[(r.head+i)&(len(r.slots)-1)]
}

func (r *shrinkingRing[T]) push(v T) {
	if r.count == len(r.slots) {
		r.resize(max(8, 2*r.count))
	}
	*r.at(r.count) = v
	r.count++
}

// pop removes the oldest element, which must exist.
func (r *shrinkingRing[T]) pop() (v T) {
	slot := r.at(0)
	v, *slot = *slot, v
	r.head = (r.head + 1) & (len(r.slots) - 1)
	r.count--
	if worthShrinking(r.count, len(r.slots)) {
		r.resize(len(r.slots) / 2)
	}
	return v
}

// all yields the elements, oldest first. Those pushed meanwhile are left out.
func (r *shrinkingRing[T]) all() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := range r.count {
			if !yield(*r.at(i)) {
				return
			}
		}
	}
}

func (r *shrinkingRing[T]) resize(room int) {
	slots := make([]T, room)
	n := copy(slots[:r.count], r.slots[r.head:])
	copy(slots[n:r.count], r.slots)
	r.slots, r.head = slots, 0
}

// shrinkingMap is a map whose memory follows its length, which a built-in map's
// does not. The zero value is empty. Read entries directly; write with the methods.
type shrinkingMap[V any] struct {
	entries map[string]V
	peak    int // the greatest length that entries has had
	// kept is the room that is never given back. It is set once the map has
	// shrunk and grown again: a queue that fills and drains in turn would
	// otherwise spend more on growing it than on using it.
	kept   int
	shrank bool
}

// set reports whether key is new.
func (m *shrinkingMap[V]) set(key string, v V) bool {
	if m.entries == nil {
		m.entries = map[string]V{}
	}
	before := len(m.entries)
	m.entries[key] = v
	if len(m.entries) > m.peak {
		if m.peak = len(m.entries); m.shrank && worthShrinking(0, m.peak) {
			m.kept = 1024
		}
	}
	return len(m.entries) > before
}

// take removes and returns the value of key.
func (m *shrinkingMap[V]) take(key string) (V, bool) {
	v, ok := m.entries[key]
	delete(m.entries, key)
	if n := len(m.entries); m.peak > m.kept && worthShrinking(n, m.peak) {
		smaller := make(map[string]V, n)
		maps.Copy(smaller, m.entries)
		m.entries, m.peak, m.shrank = smaller, n, true
	}
	return v, ok
}
