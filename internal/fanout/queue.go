package fanout

// A queue is a first-in, first-out list of subscriptions that allocates
// nothing. A subscription is in at most one.
type queue struct {
	head, tail *Subscription
	len        int
}

type queueLinks struct{ prev, next *Subscription }

func (q *queue) push(s *Subscription) { q.join(queue{s, s, 1}) }

// join puts the members of other, which is not empty and is given up, at the end of q.
func (q *queue) join(other queue) {
	if other.head.prev = q.tail; q.tail == nil {
		q.head = other.head
	} else {
		q.tail.next = other.head
	}
	q.tail = other.tail
	q.len += other.len
}

// remove takes out s, which must be in q.
func (q *queue) remove(s *Subscription) {
	if s.prev == nil {
		q.head = s.next
	} else {
		s.prev.next = s.next
	}
	if s.next == nil {
		q.tail = s.prev
	} else {
		s.next.prev = s.prev
	}
	s.queueLinks = queueLinks{}
	q.len--
}
