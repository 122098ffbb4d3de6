package fanout

// A queue is a first-in, first-out list of subscriptions that allocates
// nothing. A subscription is in at most one.
type queue struct{ head, tail *Subscription }

type queueLinks struct {
	queue      *queue
	prev, next *Subscription
}

func (q *queue) push(s *Subscription) {
	s.queueLinks = queueLinks{queue: q, prev: q.tail}
	if q.tail == nil {
		q.head = s
	} else {
		q.tail.next = s
	}
	q.tail = s
}

// dequeue takes s out of its queue, if it is in one.
func (s *Subscription) dequeue() {
	q := s.queue
	if q == nil {
		return
	}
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
}
