package share

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// seed keeps whoever writes objects from choosing their hashes.
var seed = maphash.MakeSeed()

func hashString(s string) uint64 { return maphash.String(seed, s) }

// mix returns the hash of a sequence, given the hash of its start and its next element.
func mix(hash, next uint64) uint64 {
	high, low := bits.Mul64(hash^next^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return high ^ low
}

// hashIndex maps hashes to values, in less memory and time than a built-in map.
// It keeps only 32 bits of a hash, so callers verify what they get. The zero value is empty.
type hashIndex[V any] struct {
	tags   []uint32 // 0 in a free slot; probed linearly, and never more than four fifths full
	values []V
	used   int
}

func tagOf(hash uint64) uint32 { return max(uint32(hash>>32), 1) }

// slot returns the slot that has tag, or else the free one where it belongs.
func (x *hashIndex[V]) slot(tag uint32) int {
	i := int(uint64(tag) * uint64(len(x.tags)) >> 32)
	for x.tags[i] != tag && x.tags[i] != 0 {
		if i++; i == len(x.tags) {
			i = 0
		}
	}
	return i
}

// get returns the value under hash, or nil. The pointer is good until x changes.
func (x *hashIndex[V]) get(hash uint64) *V {
	if x.used > 0 {
		if i := x.slot(tagOf(hash)); x.tags[i] != 0 {
			return &x.values[i]
		}
	}
	return nil
}

// put is like get, but adds a zero value where there is none.
func (x *hashIndex[V]) put(hash uint64) *V {
	if x.used >= len(x.tags)*4/5 {
		x.resize(max(16, len(x.tags)*3/2))
	}
	tag := tagOf(hash)
	i := x.slot(tag)
	if x.tags[i] == 0 {
		x.tags[i] = tag
		x.used++
	}
	return &x.values[i]
}

func (x *hashIndex[V]) all(yield func(*V) bool) {
	for i, tag := range x.tags {
		if tag != 0 && !yield(&x.values[i]) {
			return
		}
	}
}

// retain removes the values for which keep is false, and gives memory back if few are left.
func (x *hashIndex[V]) retain(keep func(*V) bool) {
	// Going round from a free slot, a value that is put back lands where it was or before.
	i := slices.Index(x.tags, 0)
	for range x.tags {
		if i++; i == len(x.tags) {
			i = 0
		}
		tag, value := x.tags[i], x.values[i]
		if tag == 0 {
			continue
		}
		kept := keep(&x.values[i])
		x.tags[i], x.values[i] = 0, *new(V)
		if kept {
			to := x.slot(tag)
			x.tags[to], x.values[to] = tag, value
		} else {
			x.used--
		}
	}
	if x.used < len(x.tags)/3 {
		x.resize(x.used * 2)
	}
}

func (x *hashIndex[V]) resize(slots int) {
	tags, values := x.tags, x.values
	x.tags, x.values = make([]uint32, slots), make([]V, slots)
	for from, tag := range tags {
		if tag != 0 {
			to := x.slot(tag)
			x.tags[to], x.values[to] = tag, values[from]
		}
	}
}

// reset empties x and keeps its memory.
func (x *hashIndex[V]) reset() {
	clear(x.tags)
	clear(x.values)
	x.used = 0
}
