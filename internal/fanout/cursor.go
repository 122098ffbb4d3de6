package fanout

// A cursor is a subscription's place in the log, with the snapshots that it is
// to replay on the way. Replays stay out of the log so that a blocked handler
// does not hold those of other handlers.
type cursor struct {
	segment  *segment // nil if the subscription coalesces or has ended
	position uint64

	replay     Snapshot // under way, and ahead of the log
	replayKind Kind
	replayed   int

	resync   Snapshot // waiting until the cursor reaches resyncAt
	resyncAt uint64

	syncing bool     // at position
	flips   []uint64 // later positions at which syncing changes
}

func (c *cursor) hasWork(l *log) bool {
	return c.replay != nil || c.resync != nil || c.position < l.end
}

func (c *cursor) backlog(l *log) (n int) {
	if c.segment != nil {
		n = int(l.end - c.position)
	}
	if c.replay != nil {
		n += c.replay.Len() - c.replayed
	}
	if c.resync != nil {
		n += c.resync.Len()
	}
	return n
}

func (c *cursor) resyncing() bool {
	return c.resync != nil || c.replay != nil && c.replayKind != InitialAdd
}

// flip inverts syncing for the events appended from now on. A flip is only
// written down if an event that depends on it is waiting.
func (c *cursor) flip(l *log) {
	last := len(c.flips) - 1
	switch {
	case last >= 0 && l.afterFiltered <= c.flips[last]:
		c.flips = c.flips[:last]
	case last < 0 && (c.segment == nil || l.afterFiltered <= c.position):
		c.syncing = !c.syncing
	default:
		c.flips = append(c.flips, l.end)
	}
}

// fill puts the next callbacks, at least one and at most limit, into b.
func (c *cursor) fill(b *batch, l *log, limit int) {
	if c.replay == nil && c.resync != nil && c.position == c.resyncAt {
		c.replay, c.replayKind, c.resync = c.resync, Update, nil
	}
	if c.replay != nil {
		objects := c.replay.Run(c.replayed)
		b.setObjects(objects[:min(limit, len(objects))], c.replayKind)
		return
	}
	if c.position == c.segment.base+uint64(len(c.segment.events)) {
		c.segment = c.segment.next
	}
	stop := c.position + uint64(limit)
	if c.resync != nil {
		stop = min(stop, c.resyncAt)
	}
	if len(c.flips) > 0 {
		stop = min(stop, c.flips[0])
	}
	if c.position < l.afterInitial {
		stop = min(stop, l.afterInitial) // the handler is synced from there, even if the next callback blocks
	}
	events := c.segment.events[c.position-c.segment.base:]
	b.setEvents(events[:min(int(stop-c.position), len(events))], c.syncing)
}

// advance passes the first n callbacks of the last fill.
func (c *cursor) advance(n int) {
	if c.replay != nil {
		if c.replayed += n; c.replayed == c.replay.Len() {
			c.replay, c.replayed = nil, 0
		}
		return
	}
	c.position += uint64(n)
	if len(c.flips) > 0 && c.flips[0] == c.position {
		c.syncing = !c.syncing
		if c.flips = c.flips[1:]; len(c.flips) == 0 {
			c.flips = nil
		}
	}
}
