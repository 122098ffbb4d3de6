package table

import (
	"slices"
	"strings"
)

// An index maps values to the slots that have them, and slots back to values.
type index struct {
	numbers map[string]uint32 // of each value's bucket
	buckets vector[bucket]
	vacant  vector[uint32] // the numbers of the empty buckets

	// These say where each slot is listed, and only the writer reads them. A slot
	// with one value has it in single, and one with more in several, sorted by value.
	single  vector[membership]
	several map[uint32][]membership
}

// A membership is a slot's place in a bucket.
type membership struct {
	bucket   uint32
	position uint32 // 0 for first, and otherwise one more than the position in rest
}

// notSingle is in single for a slot with no value or with several.
var notSingle = membership{bucket: ^uint32(0)}

// A bucket lists the slots that have one value. The first is inline, because
// in a unique index it is the only one.
type bucket struct {
	value string
	size  uint32
	first uint32
	rest  *vector[uint32] // nil until it is needed
}

// lookup returns an empty bucket if no slot has the value.
func (x *index) lookup(value string) bucket {
	if number, ok := x.numbers[value]; ok {
		return x.buckets.at(number)
	}
	return bucket{}
}

func (x *index) valueOf(m membership) string { return x.buckets.at(m.bucket).value }

// memberships returns where a slot is listed. one is room for the usual answer.
func (x *index) memberships(slot uint32, one *[1]membership) []membership {
	if one[0] = x.single.at(slot); one[0] != notSingle {
		return one[:]
	}
	return x.several[slot]
}

func (x *index) appendValues(out []string, slot uint32) []string {
	var one [1]membership
	for _, m := range x.memberships(slot, &one) {
		out = append(out, x.valueOf(m))
	}
	return out
}

// assign gives a slot its values, which are sorted and distinct. The slot is a known one, or the next.
func (x *index) assign(slot uint32, values []string) {
	if int(slot) < x.single.n {
		var one [1]membership
		present := x.memberships(slot, &one)
		if slices.EqualFunc(present, values, func(m membership, value string) bool { return x.valueOf(m) == value }) {
			return
		}
		for _, m := range present {
			x.leave(m)
		}
		delete(x.several, slot)
	}
	single := notSingle
	if len(values) == 1 {
		single = x.join(slot, values[0])
	} else if len(values) > 1 {
		if x.several == nil {
			x.several = map[uint32][]membership{}
		}
		several := make([]membership, len(values))
		for i, value := range values {
			several[i] = x.join(slot, value)
		}
		x.several[slot] = several
	}
	*x.single.ref(slot) = single
}

func (x *index) join(slot uint32, value string) membership {
	number, known := x.numbers[value]
	if !known {
		if x.numbers == nil {
			x.numbers = map[string]uint32{}
		}
		number = reuse(&x.vacant, x.buckets.n)
		x.numbers[value], *x.buckets.ref(number) = number, bucket{value: value, size: 1, first: slot}
		return membership{number, 0}
	}
	b := x.buckets.ref(number)
	if b.size++; b.rest == nil {
		b.rest = new(vector[uint32])
	}
	return membership{number, 1 + b.rest.push(slot)}
}

// leave ends a membership by moving the bucket's last member into its place.
func (x *index) leave(m membership) {
	b := x.buckets.ref(m.bucket)
	if b.size--; b.size == 0 {
		delete(x.numbers, b.value)
		*b = bucket{}
		x.vacant.push(m.bucket)
		return
	}
	moved := b.rest.pop()
	switch m.position {
	case b.size:
		return
	case 0:
		b.first = moved
	default:
		*b.rest.ref(m.position - 1) = moved
	}
	if several := x.several[moved]; several != nil {
		i, _ := slices.BinarySearchFunc(several, b.value, func(m membership, value string) int { return strings.Compare(x.valueOf(m), value) })
		several[i] = m
	} else {
		*x.single.ref(moved) = m
	}
}
