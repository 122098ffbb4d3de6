package table

import (
	"hash/maphash"
	"iter"
)

var seed = maphash.MakeSeed()

func hashOf(s string) uint32 { return uint32(maphash.String(seed, s)) }

// A finder is a hash table from strings to small numbers. Unlike a Go map it
// shrinks. It probes linearly and is between one eighth and three quarters full.
//
// Its owner has the strings anyway. A finder[string] holds them too, which saves
// a lookup one cache miss of three. A finder[noKey] takes a third of the memory.
type finder[K string | noKey] struct {
	cells []cell[K] // the length is zero or a power of two
	used  int
}

type noKey struct{}

type cell[K string | noKey] struct {
	key  K
	hash uint32
	ref  uint32 // the number plus one; zero marks a free cell
}

const minCells = 8

// candidates yields the numbers that have this hash, with their keys.
func (f *finder[K]) candidates(hash uint32) iter.Seq2[uint32, K] {
	return func(yield func(uint32, K) bool) {
		mask := uint32(len(f.cells) - 1)
		for i := hash & mask; f.used > 0 && f.cells[i].ref != 0; i = (i + 1) & mask {
			if c := &f.cells[i]; c.hash == hash && !yield(c.ref-1, c.key) {
				return
			}
		}
	}
}

func (f *finder[K]) insert(hash, id uint32, key K) {
	f.reserve(f.used + 1)
	f.place(cell[K]{key, hash, id + 1})
	f.used++
}

// reserve makes room for n numbers in all.
func (f *finder[K]) reserve(n int) {
	if 4*n <= 3*len(f.cells) {
		return
	}
	size := max(minCells, len(f.cells))
	for 4*n > 3*size {
		size *= 2
	}
	f.resize(size)
}

func (f *finder[K]) place(c cell[K]) {
	mask := uint32(len(f.cells) - 1)
	i := c.hash & mask
	for f.cells[i].ref != 0 {
		i = (i + 1) & mask
	}
	f.cells[i] = c
}

func (f *finder[K]) resize(size int) {
	old := f.cells
	f.cells = make([]cell[K], size)
	for _, c := range old {
		if c.ref != 0 {
			f.place(c)
		}
	}
}

// locate returns the position of a number that is present.
func (f *finder[K]) locate(hash, id uint32) uint32 {
	mask := uint32(len(f.cells) - 1)
	i := hash & mask
	for f.cells[i].ref != id+1 {
		i = (i + 1) & mask
	}
	return i
}

func (f *finder[K]) renumber(hash, from, to uint32) { f.cells[f.locate(hash, from)].ref = to + 1 }

// remove closes the gap that it makes, so that probes need no tombstones.
func (f *finder[K]) remove(hash, id uint32) {
	mask := uint32(len(f.cells) - 1)
	gap := f.locate(hash, id)
	for i := (gap + 1) & mask; f.cells[i].ref != 0; i = (i + 1) & mask {
		if fromHome := (i - f.cells[i].hash) & mask; fromHome >= (i-gap)&mask {
			f.cells[gap], gap = f.cells[i], i
		}
	}
	f.cells[gap] = cell[K]{}
	f.used--
	if len(f.cells) > minCells && 8*f.used < len(f.cells) {
		f.resize(max(minCells, len(f.cells)/4))
	}
}
