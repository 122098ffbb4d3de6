package share

import (
	"reflect"
	"sync"
)

const (
	// maxDepth bounds the stack. An object whose parts are nested more deeply is left alone.
	maxDepth = 1000
	// maxPooledLength keeps one huge object from making later walkers large and slow to reset.
	maxPooledLength = 1 << 13
)

// walker shares one object. It is then emptied and pooled, so an idle informer has none.
type walker struct {
	recent    *recent
	size      int  // of the parts walked so far, in bytes
	depth     int  // how many parts are open
	abandoned bool // the object has a cycle or is too deep; results mean nothing from here on

	// What has been found in the open parts, as stacks.
	trace
	entries []entry

	visits     []visit
	visitIndex hashIndex[int32] // position in visits, from 1
}

// entry is one element of an open map[string]any.
type entry struct {
	key   string
	value any
}

// visit records a part of the given object, so that one which is reached twice is walked once.
type visit struct {
	identity
	result          any // nil while the part is open, so reaching it then closes a cycle
	fresh, unlisted bool
}

type identity struct {
	address uintptr
	length  int
	plan    *plan
}

// summary describes the content of a part, or as much of it as has been walked.
type summary struct {
	hash      uint64 // of its values, and of the addresses of the results for what it points to
	size      int    // of itself and its strings
	uncharged int    // of what it leads to that came from the previous version, and so may not be recent
	fresh     bool   // it is or points to a new copy, so no existing part is equal to it
	unlisted  bool   // it is or leads to memory that must not be kept among the recent parts
	exclusive bool   // it must be neither compared nor shared
}

func (s *summary) add(value uint64) { s.hash = mix(s.hash, value) }

func (s *summary) addString(text string) {
	s.add(hashString(text))
	s.size += len(text)
}

// inherit records that the content leads to what inner describes.
func (s *summary) inherit(inner *summary) {
	s.uncharged += inner.uncharged
	s.fresh = s.fresh || inner.fresh
	s.unlisted = s.unlisted || inner.unlisted
}

// addEntry adds an entry of a map, in a way that does not depend on their order.
func (s *summary) addEntry(entry *summary) {
	s.hash += entry.hash
	s.size += entry.size
	s.inherit(entry)
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

func newWalker(r *recent) *walker {
	w := walkers.Get().(*walker)
	w.recent = r
	return w
}

func (w *walker) release() {
	if max(len(w.visits), cap(w.children), cap(w.set), cap(w.entries)) > maxPooledLength {
		return
	}
	w.visitIndex.reset()
	*w = walker{trace: w.trace, entries: w.entries, visits: pop(w.visits, 0), visitIndex: w.visitIndex}
	walkers.Put(w)
}

// pop cuts a stack down to length, and lets go of the rest.
func pop[T any](stack []T, length int) []T {
	clear(stack[length:])
	return stack[:length]
}

// root returns the result for a whole object.
func (w *walker) root(v reflect.Value, previous any) any {
	p := planOf(v.Type())
	before := valueOfType(previous, p)
	switch {
	case p.kind == structKind || p.kind == arrayKind:
		if before.IsValid() {
			previous = pointerToCopy(before).Interface()
		}
		return reflect.ValueOf(w.root(pointerToCopy(v), previous)).Elem().Interface()
	case !p.kind.isPart() || v.IsNil():
		return v.Interface()
	}
	return w.part(p, v, before, rootPlace, &summary{})
}

func pointerToCopy(v reflect.Value) reflect.Value {
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer
}

// valueOfType returns value if it has p's type, and else the zero Value.
func valueOfType(value any, p *plan) reflect.Value {
	if reflect.TypeOf(value) != p.typ {
		return reflect.Value{}
	}
	return reflect.ValueOf(value)
}

// part returns what is to stand in for v, a pointer, slice or map that is not nil, and adds it to parent.
// previous is the same part of the previous version, or the zero Value.
func (w *walker) part(p *plan, v, previous reflect.Value, at place, parent *summary) any {
	if previous.IsValid() && previous.IsNil() {
		previous = reflect.Value{}
	}
	id := identity{v.Pointer(), 1, p}
	if p.kind.isSlice() {
		id.length = v.Len()
	}
	// What has no size has one address everywhere.
	published := previous.IsValid() && id.length*p.elem.size > 0 && sameReference(v, previous)
	alone := p.access == locked || p.access == private && (w.depth > 0 || p.kind != pointerKind)
	i, seen := w.visit(id)
	if seen && w.visits[i].result == nil || w.depth == maxDepth {
		w.abandoned = true
	}

	var own summary
	switch {
	case seen && !w.abandoned:
		own.fresh, own.unlisted = w.visits[i].fresh, w.visits[i].unlisted
	case published || alone || w.abandoned:
		own.unlisted = true
		w.visits[i].result = v.Interface()
	default:
		own = summary{hash: uint64(at), exclusive: at == rootPlace || p.access == copyable}
		w.depth++
		result := w.content(p, v, previous, at, &own)
		w.depth--
		w.size += own.size
		w.visits[i].result = result
	}
	done := &w.visits[i]
	done.fresh, done.unlisted = own.fresh, own.unlisted
	parent.add(uint64(reflect.ValueOf(done.result).Pointer()))
	parent.inherit(&own)
	return done.result
}

// visit returns the position of a part in w.visits, and whether it was there already.
func (w *walker) visit(id identity) (position int, seen bool) {
	for hash := mix(mix(0, uint64(id.address)), uint64(id.length)); ; hash = mix(hash, 1) {
		number := w.visitIndex.put(hash)
		if *number == 0 {
			w.visits = append(w.visits, visit{identity: id})
			*number = int32(len(w.visits))
			return len(w.visits) - 1, false
		}
		if w.visits[*number-1].identity == id {
			return int(*number - 1), true
		}
	}
}

func (w *walker) content(p *plan, v, previous reflect.Value, at place, own *summary) any {
	var before any
	if previous.IsValid() {
		before = previous.Interface()
	}
	switch p.kind {
	case pointerKind:
		return w.pointer(p, v, before, at, own)
	case sliceKind:
		return w.slice(p, v, before, at, own)
	case bytesKind:
		return w.bytes(p, v, before, own)
	case mapKind:
		return w.typedMap(p, v, before, at, own)
	case stringMapKind:
		return w.stringMap(v.Interface().(map[string]string), before, own)
	case jsonListKind:
		return w.jsonList(v.Interface().([]any), before, at, own)
	default:
		return w.jsonMap(v.Interface().(map[string]any), before, own)
	}
}

// choose returns the result for a part whose content has been walked: the previous version's part if it
// is equal, or else an equal recent one, or else a new copy. equal gets parts of any type.
func (w *walker) choose(own *summary, previous any, equal func(any) bool, build func() any) any {
	own.unlisted = own.unlisted || own.exclusive
	charge := own.size + own.uncharged
	own.uncharged = 0
	if !own.fresh && !own.exclusive {
		if previous != nil && equal(previous) {
			own.uncharged = charge
			return previous
		}
		if !own.unlisted {
			if found := w.recent.find(own.hash, charge, equal); found != nil {
				return found
			}
		}
	}
	own.fresh = true
	built := build()
	if !own.unlisted {
		w.recent.add(own.hash, charge, built)
	}
	return built
}

// text returns what is to stand in for a string in a new copy.
func (w *walker) text(s, previous string) string {
	if s == previous {
		return previous
	}
	return w.recent.intern(s)
}

// sameReference reports whether two pointers, slices or maps of one type are the very same.
func sameReference(a, b reflect.Value) bool {
	return a.Pointer() == b.Pointer() && (a.Kind() != reflect.Slice || a.Len() == b.Len() && a.Cap() == b.Cap())
}

// mapSize estimates the memory of a map whose key and value take slot bytes.
func mapSize(length, slot int) int {
	const header, group = 48, 8
	switch {
	case length == 0:
		return header
	case length <= group:
		return header + group*(slot+4)
	}
	return 2*header + length*(slot+4)*16/7 // just after it has doubled
}
