package fanout

// queueOf returns the queue that s, which has not ended, belongs in. Its state
// alone decides that, so one event makes all idle cursors ready without a visit to each.
func (h *Hub) queueOf(s *Subscription) *queue {
	switch {
	case s.inTurn:
		return nil
	case s.coalescer != nil:
		if s.coalescer.queue.Len() == 0 {
			return nil
		}
	case !s.cursor.hasWork(&h.log):
		return &h.idle
	}
	return &h.ready
}

// requeue follows a change of the state of s, before which it belonged in was.
func (h *Hub) requeue(s *Subscription, was *queue) {
	q := h.queueOf(s)
	if q == was {
		return
	}
	if was != nil {
		was.remove(s)
	}
	if q == &h.ready {
		h.noteArrival()
	}
	if q != nil {
		q.push(s)
	}
}

// noteArrival comes before the ready queue grows. While that was empty, nobody kept the clock current.
func (h *Hub) noteArrival() {
	if h.ready.len == 0 {
		h.clock.read()
	}
}

func (h *Hub) cursors() int { return len(h.all) - len(h.coalescing) }

// trimIfIdle follows the end of a cursor's work.
func (h *Hub) trimIfIdle() {
	if h.idle.len == h.cursors() {
		h.log.trim()
	}
}
