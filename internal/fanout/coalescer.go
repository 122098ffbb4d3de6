package fanout

import "container/list"

// A coalescer queues at most one change for each key, except that a delete
// stays ahead of an add that follows it. A change keeps the place of the first
// one that was merged into it.
type coalescer struct {
	queue  list.List                // of *pending
	latest map[string]*list.Element // the last queued change of each key
	peak   int                      // the largest len(latest) since it was made
}

type pending struct {
	key string
	Event
}

// add merges e into the queue. It reports whether that left one InitialAdd fewer to deliver.
func (c *coalescer) add(key string, e Event) (cancelledInitial bool) {
	element := c.latest[key]
	if element == nil {
		c.push(key, e)
		return false
	}
	switch waiting := element.Value.(*pending); {
	case waiting.Kind == Delete:
		if e.Kind != Delete && e.Kind != SameObject {
			c.push(key, e)
		}
	case e.Kind != Delete:
		waiting.Object = e.Object
		return e.Kind == InitialAdd // a list can hold a key twice
	case waiting.Kind == Add || waiting.Kind == InitialAdd:
		// The handler never heard of the object.
		c.remove(element)
		return waiting.Kind == InitialAdd
	default:
		waiting.Event = e
	}
	return false
}

func (c *coalescer) push(key string, e Event) {
	if c.latest == nil {
		c.latest = map[string]*list.Element{}
	}
	c.latest[key] = c.queue.PushBack(&pending{key, e})
	c.peak = max(c.peak, len(c.latest))
}

func (c *coalescer) pop() Event { return c.remove(c.queue.Front()) }

func (c *coalescer) remove(element *list.Element) Event {
	p := c.queue.Remove(element).(*pending)
	if c.latest[p.key] == element {
		delete(c.latest, p.key)
	}
	// A Go map does not shrink.
	if c.peak > 64 && len(c.latest) < c.peak/4 {
		smaller := make(map[string]*list.Element, len(c.latest))
		for key, element := range c.latest {
			smaller[key] = element
		}
		c.latest, c.peak = smaller, len(smaller)
	}
	return p.Event
}
