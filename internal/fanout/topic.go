package fanout

// A backlog holds the callbacks that one subscription has yet to take, in order.
// It is fed by the subscription's topic. The hub's lock guards it.
type backlog interface {
	len() int
	// take moves at least one event, and at most limit, into the empty batch.
	// They are all initial adds, all resyncs, or neither. len must not be zero.
	take(batch []Event, limit int) []Event
	// replay queues an event of this kind for each of objects, of which there are some.
	replay(kind Kind, objects Snapshot)
	// follow connects the backlog to its topic, at first or anew, and says whether
	// it gets the updates that count as resyncs from now on.
	follow(t *topic, syncing bool)
	// leave disconnects the backlog for good.
	leave()
}

// A topic is the subscriptions that get the same events: those of one scope, or
// those without. The zero value has none.
type topic struct {
	// A cursor reads the log that has just the events that it wants, so that a
	// blocked handler keeps no others alive.
	everything, newVersions log
	coalescers              list[*coalescer]

	idleSyncing, idleOthers list[*Subscription]
	initialAdds             int // appended so far

	scope   *Scope // nil for the topic of all objects
	members int    // counted for a scope only
}

// append gives e to the backlogs of t, and makes its subscriptions ready. It needs h.mu.
func (h *Hub) append(t *topic, key string, e Event) {
	h.ready.takeAll(&t.idleSyncing)
	if e.Kind == InitialAdd {
		t.initialAdds++
	}
	for c := range t.coalescers.all {
		c.add(key, e)
	}
	if e.Kind < SameVersion {
		t.newVersions.append(e)
	}
	if e.Kind != SameObject {
		h.ready.takeAll(&t.idleOthers)
		delete(h.unchanged[t], key)
		t.everything.append(e)
	} else if !t.everything.readers.empty() {
		cell := h.cellFor(t, key)
		*cell = e.Object
		t.everything.append(Event{Kind: SameObject, Object: cell})
	}
}

// cellFor returns what the waiting SameObject entries of a key all point to. Every
// relist brings a new copy of an unchanged object, and so only the latest stays alive.
func (h *Hub) cellFor(t *topic, key string) *any {
	cells := h.unchanged[t]
	if cells == nil {
		if cells = map[string]*any{}; h.unchanged == nil {
			h.unchanged = map[*topic]map[string]*any{}
		}
		h.unchanged[t] = cells
	}
	cell := cells[key]
	if cell == nil {
		cell = new(any)
		cells[key] = cell
	}
	return cell
}
