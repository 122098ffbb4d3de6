package table

import "sync/atomic"

const (
	// pageLen two-word items and the allocator's header fill a 2 KiB size class.
	pageLen = 127
	// A directory of dirLen pages fills the same class.
	dirLen = 63
)

// A page is a short run of items, or of other pages.
type page[T any] struct {
	items  []T
	shared bool // a frozen view can see items
}

// own makes items safe to write.
func (p *page[T]) own() {
	if p.shared {
		*p = page[T]{items: append(make([]T, 0, cap(p.items)), p.items...)}
	}
}

// ownDirectory is own for a page of pages, which the copy shares with the original.
func ownDirectory[T any](p *page[page[T]]) *page[page[T]] {
	if p.shared {
		p.own()
		for i := range p.items {
			p.items[i].shared = true
		}
	}
	return p
}

// extend returns item i, which may be the next one. A page starts small and grows to limit.
func (p *page[T]) extend(i, limit int) *T {
	if i == cap(p.items) {
		p.items = append(make([]T, 0, min(max(1, 4*i), limit)), p.items...)
	}
	p.items = p.items[:max(i+1, len(p.items))]
	return &p.items[i]
}

// dropLast removes the last item, and reports whether that leaves none.
func (p *page[T]) dropLast() (empty bool) {
	last := len(p.items) - 1
	clear(p.items[last:])
	p.items = p.items[:last]
	return last == 0
}

// A view is a sequence held in directories of pages.
type view[T any] struct {
	dirs []page[page[T]]
	n    int
}

func (v *view[T]) at(i uint32) T {
	return v.dirs[i/(dirLen*pageLen)].items[i/pageLen%dirLen].items[i%pageLen]
}

// run returns the items from i to the end of their page.
func (v *view[T]) run(i int) []T {
	return v.dirs[i/(dirLen*pageLen)].items[i/pageLen%dirLen].items[i%pageLen:]
}

func (v *view[T]) clone() []T {
	out := make([]T, v.n)
	for i := 0; i < v.n; i += pageLen {
		copy(out[i:], v.run(i))
	}
	return out
}

// A vector is a view that can be changed without disturbing frozen copies of it.
// The first change of an item after a freeze copies the list of directories, one
// directory and one page: 8 KB in a vector of a million items.
type vector[T any] struct {
	view[T]
	frozen atomic.Bool // a copy shares dirs
}

// freeze returns a view that will never change. Readers may call it concurrently.
func (v *vector[T]) freeze() view[T] {
	if !v.frozen.Load() {
		v.frozen.Store(true)
	}
	return v.view
}

// path returns the directory and the page of item i, which may be the next one, ready to be written.
func (v *vector[T]) path(i int) (dir *page[page[T]], leaf *page[T]) {
	if v.frozen.Load() {
		v.frozen.Store(false)
		v.dirs = ownDirectory(&page[page[page[T]]]{v.dirs, true}).items
	}
	if i == len(v.dirs)*dirLen*pageLen {
		v.dirs = append(v.dirs, page[page[T]]{})
	}
	dir = ownDirectory(&v.dirs[i/(dirLen*pageLen)])
	leaf = dir.extend(i/pageLen%dirLen, dirLen)
	leaf.own()
	return dir, leaf
}

// set stores item i, which may be the next one.
func (v *vector[T]) set(i uint32, item T) {
	_, leaf := v.path(int(i))
	*leaf.extend(int(i%pageLen), pageLen) = item
	v.n = max(v.n, int(i)+1)
}

// push adds an item and returns its position.
func (v *vector[T]) push(item T) uint32 {
	i := uint32(v.n)
	v.set(i, item)
	return i
}

func (v *vector[T]) last() T { return v.at(uint32(v.n - 1)) }

// pop removes and returns the last item.
func (v *vector[T]) pop() T {
	item := v.last()
	v.n--
	if dir, leaf := v.path(v.n); leaf.dropLast() && dir.dropLast() {
		clear(v.dirs[len(v.dirs)-1:])
		v.dirs = v.dirs[:len(v.dirs)-1]
	}
	return item
}

// swapRemove overwrites item i with the last one, and drops the last place.
func (v *vector[T]) swapRemove(i uint32) {
	if moved := v.pop(); int(i) < v.n {
		v.set(i, moved)
	}
}
