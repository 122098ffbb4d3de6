package fanout

import "slices"

// A cursor is the backlog of a subscription that gets every event: first the
// earlier spans, and then the rest of its log. Those spans are replays, which
// stay out of the log so that a blocked handler does not hold those of others,
// and chains that were cut off for a replay or a move to the other log.
type cursor struct {
	log    *log
	reader link[*cursor] // in log.readers
	live   span          // in log's present chain

	earlier     []span // none is empty
	inEarlier   int    // the events in earlier
	resyncWaits bool   // one of earlier is a resync
}

// A span is the events from position to end, of a chain or else of a snapshot.
type span struct {
	position, end int
	next          *entry // at position
	objects       Snapshot
	slot          int  // in objects, at position
	kind          Kind // of the events for objects
}

func (c *cursor) len() int { return c.inEarlier + c.log.end - c.live.position }

func (c *cursor) push(s span) {
	c.earlier = append(c.earlier, s)
	c.inEarlier += s.end - s.position
}

func (c *cursor) take(batch []Event, limit int) []Event {
	if len(c.earlier) == 0 {
		c.live.end = c.log.end
		return c.live.take(batch, limit)
	}
	first := &c.earlier[0]
	batch = first.take(batch, limit)
	c.inEarlier -= len(batch)
	if first.position == first.end {
		c.resyncWaits = c.resyncWaits && first.kind != resync
		*first = span{}
		if c.earlier = c.earlier[1:]; len(c.earlier) == 0 {
			c.earlier = nil
		}
	}
	return batch
}

func (s *span) take(batch []Event, limit int) []Event {
	limit = min(limit, s.end-s.position)
	batch = slices.Grow(batch, limit)[:limit]
	n := 0
	if s.objects != nil {
		first, objects := s.objects.Run(s.slot)
		for ; n < min(limit, len(objects)); n++ {
			batch[n].setUnchanged(s.kind, objects[n])
		}
		s.slot = first + n
	} else {
		next, initial := s.next, s.next.Kind == InitialAdd
		for ; n < limit && (next.Kind == InitialAdd) == initial; n, next = n+1, next.next {
			if batch[n] = next.Event; next.Kind == SameObject {
				batch[n].setUnchanged(SameObject, *next.Object.(*any))
			}
		}
		s.next = next
	}
	s.position += n
	return batch[:n]
}

// setUnchanged sets each field in place, which is several times quicker than copying a literal.
func (e *Event) setUnchanged(kind Kind, obj any) { e.Kind, e.Old, e.Object = kind, obj, obj }

// replay skips a resync while the last one waits.
func (c *cursor) replay(kind Kind, objects Snapshot) {
	if !c.resyncWaits {
		c.keepUnread()
		c.push(span{end: objects.Len(), objects: objects, kind: kind})
		c.resyncWaits = kind == resync
	}
}

// keepUnread moves the rest of the log into earlier. One cut does that for all
// its readers, so a round of resyncs visits each of them once.
func (c *cursor) keepUnread() {
	if c.log != nil && c.live.position < c.log.end {
		c.log.cut()
	}
}

func (c *cursor) follow(t *topic, syncing bool) {
	c.keepUnread()
	c.leave()
	if c.log = &t.newVersions; syncing {
		c.log = &t.everything
	}
	if c.log.tail == nil {
		c.log.tail = new(entry)
	}
	c.reader.value = c
	c.log.readers.push(&c.reader)
	c.live = span{next: c.log.tail, position: c.log.end}
}

func (c *cursor) leave() { c.reader.unlink() }
