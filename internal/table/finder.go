package table

import (
	"hash/maphash"
	"iter"
)

var seed = maphash.MakeSeed()

func hashOf(s string) uint32 { return uint32(maphash.String(seed, s)) }

// A finder is a hash table from strings to numbers that are handed out from zero
// up. Unlike a Go map it does not hold the strings, which its owner has anyway,
// and it shrinks. It probes linearly and is at most three quarters full.
//
// A cell is zero, or has a number plus one in the bits of mask and the rest of
// its hash above them. So small a table mostly stays in the processor's cache.
type finder struct {
	cells  []uint32 // the length is zero or a power of two
	hashes []uint32 // by number
}

const minCells = 8

func (f *finder) mask() uint32 { return uint32(len(f.cells) - 1) }

// candidates yields the numbers that may have this hash.
func (f *finder) candidates(hash uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		cells, mask := f.cells, f.mask()
		for i := hash & mask; len(cells) > 0 && cells[i] != 0; i = (i + 1) & mask {
			if c := cells[i]; c^hash <= mask && !yield(c&mask-1) {
				return
			}
		}
	}
}

// insert adds a number that was removed, or else the next one.
func (f *finder) insert(hash, id uint32) {
	if int(id) == len(f.hashes) {
		f.reserve(len(f.hashes) + 1)
		f.hashes = append(f.hashes, 0)
	}
	f.hashes[id] = hash
	f.place(id)
}

// reserve makes room for n numbers in all.
func (f *finder) reserve(n int) {
	if 4*n <= 3*len(f.cells) {
		return
	}
	size := max(minCells, len(f.cells))
	for 4*n > 3*size {
		size *= 2
	}
	f.resize(size)
}

func (f *finder) place(id uint32) {
	hash, mask := f.hashes[id], f.mask()
	i := hash & mask
	for f.cells[i] != 0 {
		i = (i + 1) & mask
	}
	f.cells[i] = hash&^mask | (id + 1)
}

func (f *finder) resize(size int) {
	old, mask := f.cells, f.mask()
	f.cells = make([]uint32, size)
	for _, c := range old {
		if c != 0 {
			f.place(c&mask - 1)
		}
	}
}

// locate returns the position of a number that is present.
func (f *finder) locate(id uint32) uint32 {
	mask := f.mask()
	i := f.hashes[id] & mask
	for f.cells[i]&mask != id+1 {
		i = (i + 1) & mask
	}
	return i
}

// remove closes the gap that it makes, so that probes need no tombstones.
func (f *finder) remove(id uint32) {
	mask, gap := f.mask(), f.locate(id)
	for i := (gap + 1) & mask; f.cells[i] != 0; i = (i + 1) & mask {
		if fromHome := (i - f.hashes[f.cells[i]&mask-1]) & mask; fromHome >= (i-gap)&mask {
			f.cells[gap], gap = f.cells[i], i
		}
	}
	f.cells[gap] = 0
}

// swapRemove removes a number and gives it to the last one, which must be present.
func (f *finder) swapRemove(id uint32) {
	f.remove(id)
	if last := uint32(len(f.hashes) - 1); last != id {
		f.cells[f.locate(last)] -= last - id
		f.hashes[id] = f.hashes[last]
	}
	f.hashes = dropLast(f.hashes)
	if len(f.cells) > minCells && 8*len(f.hashes) < len(f.cells) {
		f.resize(len(f.cells) / 2)
	}
}
