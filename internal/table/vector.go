package table

import "sync/atomic"

const (
	// pageLen two-word items and the allocator's header fill a 2 KiB size class.
	pageLen = 127
	// A directory of dirLen pages fills the same class.
	dirLen = 63
	// The first headLen items are one step away, since most vectors have no more.
	headLen = 2 * pageLen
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

// ref returns item i, which may be the next one, ready to be written. A page starts small and grows to limit.
func (p *page[T]) ref(i, limit int) *T {
	p.own()
	if i == len(p.items) {
		if i == cap(p.items) {
			p.items = append(make([]T, 0, min(max(1, 4*i), limit)), p.items...)
		}
		p.items = p.items[:i+1]
	}
	return &p.items[i]
}

// dropLast removes the last item, and reports whether that leaves none.
func (p *page[T]) dropLast() (empty bool) {
	last := len(p.items) - 1
	clear(p.items[last:])
	p.items = p.items[:last]
	return last == 0
}

// A view is a sequence held in a head and then in directories of pages.
type view[T any] struct {
	head []T
	dirs []page[page[T]]
	n    int
}

func (v *view[T]) at(i uint32) T {
	if i < headLen {
		return v.head[i]
	}
	i -= headLen
	return v.dirs[i/(dirLen*pageLen)].items[i/pageLen%dirLen].items[i%pageLen]
}

// run returns the items from i, which must be below n, to the end of their page.
func (v *view[T]) run(i int) []T {
	if i < headLen {
		return v.head[i:]
	}
	i -= headLen
	return v.dirs[i/(dirLen*pageLen)].items[i/pageLen%dirLen].items[i%pageLen:]
}

// runs yields all items page by page, each run with the position of its first.
func (v *view[T]) runs(yield func(first int, run []T) bool) {
	for i := 0; i < v.n && yield(i, v.run(i)); i += len(v.run(i)) {
	}
}

// A vector is a view that can be changed without disturbing frozen copies of it.
// The first change of an item after a freeze copies the list of directories, one
// directory and one page: 8 KB in a vector of a million items.
type vector[T any] struct {
	view[T]
	frozen                 atomic.Bool // since the last change
	headShared, dirsShared bool
}

// freeze returns a view that will never change. Readers may call it concurrently.
func (v *vector[T]) freeze() view[T] {
	if !v.frozen.Load() {
		v.frozen.Store(true)
	}
	return v.view
}

// ref returns item i, which may be the next one, ready to be written until the next freeze.
func (v *vector[T]) ref(i uint32) *T {
	if v.frozen.Load() {
		v.frozen.Store(false)
		v.headShared, v.dirsShared = true, true
	}
	v.n = max(v.n, int(i)+1)
	if i < headLen {
		head := page[T]{v.head, v.headShared}
		item := head.ref(int(i), headLen)
		v.head, v.headShared = head.items, false
		return item
	}
	i -= headLen
	if v.dirsShared {
		v.dirs, v.dirsShared = ownDirectory(&page[page[page[T]]]{v.dirs, true}).items, false
	}
	if int(i) == len(v.dirs)*dirLen*pageLen {
		v.dirs = append(v.dirs, page[page[T]]{})
	}
	dir := ownDirectory(&v.dirs[i/(dirLen*pageLen)])
	return dir.ref(int(i/pageLen%dirLen), dirLen).ref(int(i%pageLen), pageLen)
}

// push adds an item and returns its position.
func (v *vector[T]) push(item T) uint32 {
	i := uint32(v.n)
	*v.ref(i) = item
	return i
}

// pop removes and returns the last item.
func (v *vector[T]) pop() T {
	item := *v.ref(uint32(v.n - 1))
	if v.n--; v.n < headLen {
		v.head = v.head[:v.n]
		return item
	}
	dir := &v.dirs[len(v.dirs)-1]
	if dir.items[len(dir.items)-1].dropLast() && dir.dropLast() {
		clear(v.dirs[len(v.dirs)-1:])
		v.dirs = v.dirs[:len(v.dirs)-1]
	}
	return item
}

// reuse takes one of the vacant positions or, if there is none, returns end.
func reuse(vacant *vector[uint32], end int) uint32 {
	if vacant.n > 0 {
		return vacant.pop()
	}
	return uint32(end)
}
