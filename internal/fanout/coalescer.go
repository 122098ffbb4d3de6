package fanout

import "example.com/reinform/internal/shrink"

// A coalescer is the backlog of a subscription that wants only the latest change
// of each key. A merged change keeps the place of the first.
//
// Nothing is merged across a delete, unless the handler never heard of the
// object. A handler that filters knows that an object has left its filter only
// by the update, as the delete that follows is filtered out. So a key has at most
// an update, a delete and an add waiting, in that order.
type coalescer struct {
	subscription *Subscription
	member       link[*coalescer] // in topic.coalescers
	syncing      bool

	queue  list[*change]
	length int
	latest shrink.Map[string, *change] // the last in queue of each key
}

// A change is an event that waits in a coalescer.
type change struct {
	Event
	key   string
	place link[*change]
}

func (c *coalescer) len() int { return c.length }

func (c *coalescer) add(key string, e Event) {
	if e.Kind == SameObject && !c.syncing {
		return
	}
	switch waiting := c.latest.Entries[key]; {
	case waiting == nil:
		c.push(key, e)
	case waiting.Kind == Delete:
		if e.Kind != Delete && e.Kind < SameObject {
			c.push(key, e)
		}
	case waiting.Kind >= SameObject && e.Kind != InitialAdd:
		waiting.Event = e // it told of no change
	case e.Kind != Delete:
		waiting.Object = e.Object
		c.dropped(e.Kind) // a list can hold a key twice
	case waiting.Kind == Add || waiting.Kind == InitialAdd:
		c.remove(waiting)
		c.dropped(waiting.Kind)
	default:
		c.push(key, e)
	}
}

// dropped follows the merging of an event that will have no callback of its own.
func (c *coalescer) dropped(kind Kind) {
	if kind == InitialAdd {
		c.subscription.passInitialAdds(1)
	}
}

func (c *coalescer) push(key string, e Event) {
	next := &change{Event: e, key: key}
	next.place.value = next
	c.queue.push(&next.place)
	c.length++
	c.latest.Set(key, next)
}

func (c *coalescer) remove(waiting *change) {
	waiting.place.unlink()
	c.length--
	if c.latest.Entries[waiting.key] == waiting {
		c.latest.Take(waiting.key)
	}
}

// take takes one event, as the others may yet be merged with later ones.
func (c *coalescer) take(batch []Event, _ int) []Event {
	first := c.queue.front()
	c.remove(first)
	return append(batch, first.Event)
}

func (c *coalescer) replay(kind Kind, objects Snapshot) {
	for key, obj := range objects.All() {
		c.add(key, Event{kind, obj, obj})
	}
}

func (c *coalescer) follow(t *topic, syncing bool) {
	c.leave()
	c.member.value, c.syncing = c, syncing
	t.coalescers.push(&c.member)
}

func (c *coalescer) leave() { c.member.unlink() }
