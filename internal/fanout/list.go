package fanout

// A list is a doubly linked list of links that its members embed, so that it
// allocates nothing. Unlike container/list it can take over another list in
// constant time, and a link can leave without knowing which list it is in.
// The zero value is empty. A list must not be copied.
type list[T any] struct{ root link[T] }

// A link is the place of value in at most one list.
type link[T any] struct {
	prev, next *link[T]
	value      T
}

func (l *list[T]) empty() bool { return l.root.next == nil || l.root.next == &l.root }

// front returns the first value of l, which must not be empty.
func (l *list[T]) front() T { return l.root.next.value }

func (l *list[T]) push(k *link[T]) { l.appendChain(k, k) }

// takeAll moves the members of other to the end of l.
func (l *list[T]) takeAll(other *list[T]) {
	if !other.empty() {
		l.appendChain(other.root.next, other.root.prev)
		other.root.prev, other.root.next = nil, nil
	}
}

func (l *list[T]) appendChain(first, last *link[T]) {
	if l.root.prev == nil {
		l.root.prev = &l.root
	}
	first.prev, last.next = l.root.prev, &l.root
	l.root.prev.next, l.root.prev = first, last
}

// all yields the values in order. The list must not change meanwhile.
func (l *list[T]) all(yield func(T) bool) {
	for k := l.root.next; k != nil && k != &l.root && yield(k.value); {
		k = k.next
	}
}

// unlink takes k out of its list, if it is in one.
func (k *link[T]) unlink() {
	if k.next != nil {
		k.prev.next, k.next.prev = k.next, k.prev
		k.prev, k.next = nil, nil
	}
}
