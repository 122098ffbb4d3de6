package fanout

// An entry is one event of a log. That of a SameObject has an *any for its Object.
type entry struct {
	Event
	next *entry
}

// A log is a chain of entries that cursors share. It points only to its tail, so
// an entry is garbage once every cursor has passed it. The zero value is empty.
type log struct {
	readers list[*cursor]
	tail    *entry // not yet filled; nil until the first reader
	end     int    // the number of entries so far
}

func (l *log) append(e Event) {
	if !l.readers.empty() {
		next := new(entry)
		*l.tail = entry{e, next}
		l.tail = next
		l.end++
	}
}

// cut ends the chain and begins another. Each reader keeps what it has not read
// of the old one, which does not lead to any later entry.
func (l *log) cut() {
	l.tail = new(entry)
	for c := range l.readers.all {
		if c.live.end = l.end; c.live.position < l.end {
			c.push(c.live)
		}
		c.live = span{next: l.tail, position: l.end}
	}
}
