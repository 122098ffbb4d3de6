// Package shrink has the one rule by which containers give memory back, and a
// slice and a map that follow it.
package shrink

import "maps"

// Due reports whether a container should move to a smaller allocation. Waiting
// until three quarters are unused keeps the cost per removal constant, and small
// containers are left alone so that ordinary traffic does not allocate.
func Due(used, room int) bool { return room > 64 && used <= room/4 }

// DropLast removes the last item of s.
func DropLast[T any](s []T) []T {
	last := len(s) - 1
	clear(s[last:])
	if Due(last, cap(s)) {
		return append(make([]T, 0, 2*last), s[:last]...)
	}
	return s[:last]
}

// A Map is a map whose memory follows its length, which a built-in map's does
// not. The zero value is empty.
type Map[K comparable, V any] struct {
	// Entries may be read directly. Write with the methods.
	Entries map[K]V
	// Keep is the room that is never given back, for a map that fills and drains in turn.
	Keep int32
	peak int32 // the greatest length that Entries has had
}

// Set stores value, and reports whether key is new.
func (m *Map[K, V]) Set(key K, value V) bool {
	if m.Entries == nil {
		m.Entries = map[K]V{}
	}
	before := len(m.Entries)
	m.Entries[key] = value
	m.peak = max(m.peak, int32(len(m.Entries)))
	return len(m.Entries) > before
}

// Take removes and returns the value of key.
func (m *Map[K, V]) Take(key K) (V, bool) {
	value, ok := m.Entries[key]
	delete(m.Entries, key)
	if smaller, due := m.Smaller(); due {
		*m = smaller
	}
	return value, ok
}

// Smaller returns a copy of m with no spare room, if one is due. It is for an
// owner that deletes from Entries itself, so as to make the copy outside a lock.
func (m *Map[K, V]) Smaller() (smaller Map[K, V], due bool) {
	n := len(m.Entries)
	if m.peak <= m.Keep || !Due(n, int(m.peak)) {
		return smaller, false
	}
	smaller = Map[K, V]{Entries: make(map[K]V, n), Keep: m.Keep, peak: int32(n)}
	maps.Copy(smaller.Entries, m.Entries)
	return smaller, true
}
