package table

import (
	"cmp"
	"slices"
)

// An index maps values to the slots that have them, and slots back to values.
type index struct {
	ids     finder[noKey] // value → bucket number
	buckets []bucket      // by number
	vacant  []uint32      // numbers of buckets that are not in use

	// By slot: where the slot is listed. A slot with one value has it in only.
	// A slot with more has them in several, sorted by bucket. several is no
	// longer than the last such slot needs, and most indexes never use it.
	only    []seat
	several [][]seat
}

// A seat is a place in a bucket.
type seat struct{ bucket, position uint32 }

const noBucket = ^uint32(0)

var noSeat = seat{bucket: noBucket}

// A bucket lists the slots that have one value. The first is inline, because
// in a unique index it is the only one.
type bucket struct {
	value string
	size  uint32
	first uint32
	rest  *[]uint32
}

func (b *bucket) member(position uint32) *uint32 {
	if position == 0 {
		return &b.first
	}
	return &(*b.rest)[position-1]
}

// appendMembers appends what items holds for each slot of b, which may be nil.
// out must have room for them.
func appendMembers[T any](out []T, b *bucket, items *view[T]) []T {
	if b == nil {
		return out
	}
	out = append(out, items.at(b.first))
	if b.size > 1 {
		rest, pages := *b.rest, items.pages
		tail := out[len(out):][:len(rest)]
		for i, slot := range rest {
			tail[i] = pages[slot/pageLen].items[slot%pageLen]
		}
		out = out[:len(out)+len(rest)]
	}
	return out
}

func (b *bucket) len() int {
	if b == nil {
		return 0
	}
	return int(b.size)
}

func (x *index) find(hash uint32, value string) (uint32, bool) {
	for id := range x.ids.candidates(hash) {
		if x.buckets[id].value == value {
			return id, true
		}
	}
	return 0, false
}

// lookup returns nil if no slot has the value.
func (x *index) lookup(value string) *bucket {
	if id, ok := x.find(hashOf(value), value); ok {
		return &x.buckets[id]
	}
	return nil
}

func (x *index) seats(slot uint32) []seat {
	if x.only[slot].bucket != noBucket {
		return x.only[slot : slot+1]
	}
	if int(slot) < len(x.several) {
		return x.several[slot]
	}
	return nil
}

// assign gives a slot its values. The slot is one in use, or the next one.
func (x *index) assign(slot uint32, values []string) {
	if int(slot) == len(x.only) {
		x.only = append(x.only, noSeat)
	}
	if len(values) > 1 {
		values = slices.Clone(values)
		slices.Sort(values)
		values = slices.Compact(values)
	}
	if x.holds(slot, values) {
		return
	}
	x.release(slot)
	x.seat(slot, values)
	x.compact()
}

// holds reports whether slot has exactly these values, which are sorted and distinct.
func (x *index) holds(slot uint32, values []string) bool {
	seats := x.seats(slot)
	if len(seats) != len(values) {
		return false
	}
	if len(seats) == 1 {
		return x.buckets[seats[0].bucket].value == values[0]
	}
	for _, s := range seats {
		if _, ok := slices.BinarySearch(values, x.buckets[s.bucket].value); !ok {
			return false
		}
	}
	return true
}

// seat lists a slot that has no values under these distinct ones.
func (x *index) seat(slot uint32, values []string) {
	switch len(values) {
	case 0:
	case 1:
		x.only[slot] = x.join(slot, values[0])
	default:
		seats := make([]seat, len(values))
		for i, value := range values {
			seats[i] = x.join(slot, value)
		}
		slices.SortFunc(seats, func(a, b seat) int { return cmp.Compare(a.bucket, b.bucket) })
		if missing := int(slot) + 1 - len(x.several); missing > 0 {
			x.several = append(x.several, make([][]seat, missing)...)
		}
		x.several[slot] = seats
	}
}

func (x *index) join(slot uint32, value string) seat {
	hash := hashOf(value)
	if id, ok := x.find(hash, value); ok {
		b := &x.buckets[id]
		if b.rest == nil {
			b.rest = new([]uint32)
		}
		*b.rest = append(*b.rest, slot)
		b.size++
		return seat{id, b.size - 1}
	}
	id := uint32(len(x.buckets))
	if n := len(x.vacant); n > 0 {
		id, x.vacant = x.vacant[n-1], x.vacant[:n-1]
	} else {
		x.buckets = append(x.buckets, bucket{})
	}
	x.buckets[id] = bucket{value: value, size: 1, first: slot}
	x.ids.insert(hash, id, noKey{})
	return seat{id, 0}
}

// release takes a slot out of all its buckets.
func (x *index) release(slot uint32) {
	for _, s := range x.seats(slot) {
		x.leave(s)
	}
	x.only[slot] = noSeat
	if int(slot) < len(x.several) {
		x.several[slot] = nil
	}
}

// leave frees a seat by moving the bucket's last member into it.
func (x *index) leave(s seat) {
	b := &x.buckets[s.bucket]
	if b.size--; b.size == 0 {
		x.ids.remove(hashOf(b.value), s.bucket)
		*b = bucket{}
		x.vacant = append(x.vacant, s.bucket)
		return
	}
	if s.position != b.size {
		moved := *b.member(b.size)
		*b.member(s.position) = moved
		seats := x.seats(moved)
		i, _ := slices.BinarySearchFunc(seats, s.bucket, func(s seat, id uint32) int { return cmp.Compare(s.bucket, id) })
		seats[i].position = s.position
	}
	*b.rest = dropLast(*b.rest)
}

// swapRemove drops a slot and gives its number to the last one, as Rows does.
func (x *index) swapRemove(slot uint32) {
	x.release(slot)
	last := uint32(len(x.only) - 1)
	for _, s := range x.seats(last) {
		*x.buckets[s.bucket].member(s.position) = slot
	}
	x.only[slot] = x.only[last]
	x.only = dropLast(x.only)
	if int(last) < len(x.several) {
		x.several[slot] = x.several[last]
		x.several = dropLast(x.several)
	}
	x.compact()
}

// compact renumbers the buckets once most are vacant. That visits every slot,
// so it also waits until there are enough vacancies to pay for the visit.
func (x *index) compact() {
	if len(x.vacant) <= 64+3*x.ids.used+len(x.only)/8 {
		return
	}
	kept := make([]bucket, 0, x.ids.used)
	renumbered := make([]uint32, len(x.buckets))
	x.ids = finder[noKey]{}
	for id, b := range x.buckets {
		if b.size > 0 {
			renumbered[id] = uint32(len(kept))
			x.ids.insert(hashOf(b.value), renumbered[id], noKey{})
			kept = append(kept, b)
		}
	}
	for slot := range uint32(len(x.only)) {
		seats := x.seats(slot)
		for i := range seats {
			seats[i].bucket = renumbered[seats[i].bucket]
		}
	}
	x.buckets, x.vacant = kept, nil
}
