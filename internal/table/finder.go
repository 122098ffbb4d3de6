package table

import "hash/maphash"

var seed = maphash.MakeSeed()

func hashOf(s string) uint32 { return uint32(maphash.String(seed, s)) }

// A finder is a hash table from strings to small numbers. Unlike a Go map it
// does not hold the strings, which its owner has anyway, and it shrinks.
// It probes linearly and is between one eighth and three quarters full.
type finder struct {
	cells []cell // the length is zero or a power of two
	used  int
}

type cell struct {
	hash uint32
	ref  uint32 // the number plus one; zero marks a free cell
}

const minCells = 8

// find returns the number with this hash for which match is true.
func (f *finder) find(hash uint32, match func(id uint32) bool) (uint32, bool) {
	mask := uint32(len(f.cells) - 1)
	for i := hash & mask; f.used > 0 && f.cells[i].ref != 0; i = (i + 1) & mask {
		if c := f.cells[i]; c.hash == hash && match(c.ref-1) {
			return c.ref - 1, true
		}
	}
	return 0, false
}

func (f *finder) insert(hash, id uint32) {
	f.reserve(f.used + 1)
	f.place(cell{hash, id + 1})
	f.used++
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

func (f *finder) place(c cell) {
	mask := uint32(len(f.cells) - 1)
	i := c.hash & mask
	for f.cells[i].ref != 0 {
		i = (i + 1) & mask
	}
	f.cells[i] = c
}

func (f *finder) resize(size int) {
	old := f.cells
	f.cells = make([]cell, size)
	for _, c := range old {
		if c.ref != 0 {
			f.place(c)
		}
	}
}

// locate returns the position of a number that is present.
func (f *finder) locate(hash, id uint32) uint32 {
	mask := uint32(len(f.cells) - 1)
	i := hash & mask
	for f.cells[i].ref != id+1 {
		i = (i + 1) & mask
	}
	return i
}

func (f *finder) renumber(hash, from, to uint32) { f.cells[f.locate(hash, from)].ref = to + 1 }

// remove closes the gap that it makes, so that probes need no tombstones.
func (f *finder) remove(hash, id uint32) {
	mask := uint32(len(f.cells) - 1)
	gap := f.locate(hash, id)
	for i := (gap + 1) & mask; f.cells[i].ref != 0; i = (i + 1) & mask {
		if fromHome := (i - f.cells[i].hash) & mask; fromHome >= (i-gap)&mask {
			f.cells[gap], gap = f.cells[i], i
		}
	}
	f.cells[gap] = cell{}
	f.used--
	if len(f.cells) > minCells && 8*f.used < len(f.cells) {
		f.resize(len(f.cells) / 2)
	}
}
