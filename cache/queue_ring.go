package cache

import (
	"iter"

	"example.com/reinform/internal/shrink"
)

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
	if len(r.slots) >= keptRoom && shrink.Due(r.count, len(r.slots)) {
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
