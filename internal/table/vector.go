package table

import (
	"slices"
	"sync/atomic"
)

// pageLen two-word items and the allocator's header fill a 2 KiB size class.
const pageLen = 127

type page[T any] struct {
	items *[pageLen]T
	epoch uint64 // the vector may write to items only while this is its own epoch
}

// A view is a sequence held in pages.
type view[T any] struct {
	pages []page[T]
	n     int
}

func (v *view[T]) at(i uint32) T { return v.pages[i/pageLen].items[i%pageLen] }

// run returns the items from i to the end of their page.
func (v *view[T]) run(i int) []T {
	first := i - i%pageLen
	return v.pages[i/pageLen].items[i-first : min(pageLen, v.n-first)]
}

func (v *view[T]) clone() []T {
	out := make([]T, v.n)
	for i := 0; i < v.n; i += pageLen {
		copy(out[i:], v.run(i))
	}
	return out
}

// A vector is a view that can be changed without disturbing frozen copies of it.
type vector[T any] struct {
	view[T]
	epoch  uint64
	frozen atomic.Bool // a copy shares every page, and the list of pages
}

// freeze returns a view that will never change. Readers may call it concurrently.
func (v *vector[T]) freeze() view[T] {
	if !v.frozen.Load() {
		v.frozen.Store(true)
	}
	return v.view
}

func (v *vector[T]) thaw() {
	if v.frozen.Load() {
		v.frozen.Store(false)
		v.pages = slices.Clone(v.pages)
		v.epoch++
	}
}

func (v *vector[T]) set(i uint32, item T) {
	v.thaw()
	p := &v.pages[i/pageLen]
	if p.epoch != v.epoch {
		own := new([pageLen]T)
		*own = *p.items
		*p = page[T]{own, v.epoch}
	}
	p.items[i%pageLen] = item
}

func (v *vector[T]) push(item T) {
	if v.n == len(v.pages)*pageLen {
		v.thaw()
		v.pages = append(v.pages, page[T]{new([pageLen]T), v.epoch})
	}
	v.set(uint32(v.n), item)
	v.n++
}

// swapRemove overwrites item i with the last one, and drops the last place.
func (v *vector[T]) swapRemove(i uint32) {
	var zero T
	v.n--
	v.set(i, v.at(uint32(v.n)))
	v.set(uint32(v.n), zero)
	// One empty page is kept, so that an add and a delete in turn allocate nothing.
	if v.n <= (len(v.pages)-2)*pageLen {
		v.pages = dropLast(v.pages)
	}
}

// dropLast removes the last item of s, and gives memory back once s is mostly empty.
func dropLast[T any](s []T) []T {
	last := len(s) - 1
	clear(s[last:])
	if cap(s) > 16 && last < cap(s)/4 {
		return append(make([]T, 0, 2*last), s[:last]...)
	}
	return s[:last]
}
