package fanout

const (
	firstSegmentLen = 16
	maxSegmentLen   = 255 // with the allocator's header, fills a 10 KiB size class
)

// A segment's events are allocated apart from it, so that a batch which points
// into them does not keep the later segments alive.
type segment struct {
	base   uint64 // the position of events[0]
	events []Event
	next   *segment
}

// A log numbers events from zero. It keeps only its tail.
type log struct {
	tail *segment // nil until a cursor is attached
	end  uint64   // the next position
	// tailOnLoan is set when a turn may still read the tail although its cursor is gone.
	tailOnLoan bool

	afterInitial  uint64 // the position after the last InitialAdd
	afterFiltered uint64 // the position after the last event that depends on syncing
}

func (l *log) append(e Event) {
	if t := l.tail; t.events == nil {
		t.events, l.tailOnLoan = make([]Event, 0, firstSegmentLen), false
	} else if len(t.events) == cap(t.events) {
		t.next = &segment{base: l.end, events: make([]Event, 0, min(4*cap(t.events), maxSegmentLen))}
		l.tail, l.tailOnLoan = t.next, false
	}
	l.tail.events = append(l.tail.events, e)
	l.end++
	if e.Kind == InitialAdd {
		l.afterInitial = l.end
	} else if e.Kind.onlyIfSyncing() {
		l.afterFiltered = l.end
	}
}

// attach puts c at the end.
func (l *log) attach(c *cursor) {
	if l.tail == nil {
		l.tail = new(segment)
	}
	c.segment, c.position = l.tail, l.end
}

// trim drops the tail's events. Every cursor must be at the end, and out of its turn.
func (l *log) trim() {
	t := l.tail
	if l.tailOnLoan || cap(t.events) > 4*firstSegmentLen {
		t.events, l.tailOnLoan = nil, false
	}
	clear(t.events)
	t.base, t.events = l.end, t.events[:0]
}
