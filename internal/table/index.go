package table

import (
	"slices"
	"strings"

	"example.com/reinform/internal/shrink"
)

// An index maps values to the slots that have them, and slots back to values.
type index struct {
	buckets shrink.Map[string, *bucket]
	values  vector[string] // the keys of buckets, in a form that can be frozen

	// These say where each slot is listed, and only the writer reads them. A slot
	// with one value has it in single, and one with more in several, sorted by value.
	single  vector[membership]
	several shrink.Map[uint32, []membership]
}

// A membership is a slot's place in a bucket.
type membership struct {
	bucket   *bucket
	position uint32 // 0 for first, and otherwise one more than the position in rest
}

// A bucket lists the slots that have one value. The first is inline, because
// in a unique index it is the only one.
type bucket struct {
	value uint32 // a position in index.values
	first uint32
	rest  *vector[uint32] // nil while it would be empty
}

// len allows for a nil bucket.
func (b *bucket) len() int {
	switch {
	case b == nil:
		return 0
	case b.rest == nil:
		return 1
	}
	return 1 + b.rest.n
}

func (b *bucket) set(position, slot uint32) {
	if position == 0 {
		b.first = slot
	} else {
		b.rest.set(position-1, slot)
	}
}

func (x *index) valueOf(m membership) string { return x.values.at(m.bucket.value) }

// memberships returns where a slot is listed. one is room for the usual answer.
func (x *index) memberships(slot uint32, one *[1]membership) []membership {
	if one[0] = x.single.at(slot); one[0].bucket != nil {
		return one[:]
	}
	return x.several.Entries[slot]
}

// assign gives a slot its values, which are sorted and distinct. The slot is one in use, or the next one.
func (x *index) assign(slot uint32, values []string) {
	if int(slot) < x.single.n {
		var one [1]membership
		if slices.EqualFunc(x.memberships(slot, &one), values, func(m membership, value string) bool { return x.valueOf(m) == value }) {
			return
		}
		x.release(slot)
	}
	var single membership
	if len(values) == 1 {
		single = x.join(slot, values[0])
	} else if len(values) > 1 {
		several := make([]membership, len(values))
		for i, value := range values {
			several[i] = x.join(slot, value)
		}
		x.several.Set(slot, several)
	}
	x.single.set(slot, single)
}

func (x *index) join(slot uint32, value string) membership {
	b := x.buckets.Entries[value]
	if b == nil {
		b = &bucket{value: x.values.push(value), first: slot}
		x.buckets.Set(value, b)
		return membership{b, 0}
	}
	if b.rest == nil {
		b.rest = new(vector[uint32])
	}
	return membership{b, 1 + b.rest.push(slot)}
}

// release takes a slot out of all its buckets. Its entry in single is left for the caller to overwrite.
func (x *index) release(slot uint32) {
	var one [1]membership
	for _, m := range x.memberships(slot, &one) {
		x.leave(m)
	}
	delete(x.several.Entries, slot)
}

// leave ends a membership by moving the bucket's last member into its place.
func (x *index) leave(m membership) {
	b, value := m.bucket, x.valueOf(m)
	if b.rest == nil {
		x.buckets.Entries[x.values.last()].value = b.value
		x.values.swapRemove(b.value)
		delete(x.buckets.Entries, value)
		return
	}
	if moved := b.rest.pop(); int(m.position) < b.len() {
		b.set(m.position, moved)
		if several := x.several.Entries[moved]; several != nil {
			i, _ := slices.BinarySearchFunc(several, value, func(m membership, value string) int { return strings.Compare(x.valueOf(m), value) })
			several[i] = m
		} else {
			x.single.set(moved, m)
		}
	}
	if b.rest.n == 0 {
		b.rest = nil
	}
}

// swapRemove drops a slot and gives its number to the last one, as Rows does.
func (x *index) swapRemove(slot uint32) {
	x.release(slot)
	if last := uint32(x.single.n - 1); last != slot {
		var one [1]membership
		for _, m := range x.memberships(last, &one) {
			m.bucket.set(m.position, slot)
		}
		if several := x.several.Entries[last]; several != nil {
			delete(x.several.Entries, last)
			x.several.Set(slot, several)
		}
	}
	x.single.swapRemove(slot)
}
