package cache

import (
	"errors"
	"sync/atomic"

	"example.com/reinform/internal/fanout"
	"example.com/reinform/internal/table"
)

// A deltaConsumer applies an unshared informer's deltas to its store and then
// calls its handler, which may itself use the store.
type deltaConsumer struct {
	store        *cache
	handler      ResourceEventHandler
	resyncQueued *atomic.Bool
	events       []fanout.Event // reused by together
}

// each handles deltas one after another.
func (c *deltaConsumer) each(deltas Deltas, initial bool) error {
	for i, delta := range deltas {
		var err error
		switch delta.Type {
		case ReplacedAll:
			err = c.replaceAll(delta.Object.(ReplacedAllInfo), initial)
		case SyncAll:
			c.resync()
		case Bookmark:
			c.store.Bookmark(delta.Object.(BookmarkInfo).ResourceVersion)
		default:
			err = c.together(deltas[i:i+1], initial)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// together stores all of deltas, which are of single objects, before the first callback.
func (c *deltaConsumer) together(deltas []Delta, initial bool) error {
	events, err := c.storeAll(deltas, initial, c.events[:0])
	if c.events = nil; cap(events) <= 16 {
		c.events = events
	}
	defer clear(events)
	c.deliver(events)
	return err
}

func (c *deltaConsumer) storeAll(deltas []Delta, initial bool, events []fanout.Event) (_ []fanout.Event, err error) {
	w := c.store.objects.table.Lock()
	defer w.Unlock()
	for _, delta := range deltas {
		key, keyErr := c.store.keyOf(delta.Object)
		if keyErr != nil {
			err = errors.Join(err, keyErr)
			continue
		}
		change := table.Change{Key: key, Object: delta.Object, Delete: delta.Type == Deleted}
		old, existed := c.store.objects.apply(w, change, versionOf(delta.Object))
		events = append(events, eventFor(change, old, existed, addKind(initial)))
	}
	return events, err
}

// eventFor returns what handlers are told of a change.
func eventFor(change table.Change, old any, existed bool, add fanout.Kind) fanout.Event {
	switch {
	case change.Delete:
		return fanout.Event{Kind: fanout.Delete, Object: change.Object}
	case existed:
		return fanout.Event{Kind: fanout.Update, Old: old, Object: change.Object}
	}
	return fanout.Event{Kind: add, Object: change.Object}
}

func (c *deltaConsumer) deliver(events []fanout.Event) {
	for i := range events {
		events[i].Deliver(c.handler)
	}
}

func (c *deltaConsumer) resync() {
	defer c.resyncQueued.Store(false)
	for _, obj := range c.store.objects.table.Snapshot().All() {
		c.handler.OnUpdate(obj, obj)
	}
}

func (c *deltaConsumer) replaceAll(info ReplacedAllInfo, initial bool) error {
	list := &stagedList{rows: new(table.Rows), admit: c.store.admit}
	list.rows.Reserve(len(info.Objects))
	for _, obj := range info.Objects {
		if err := list.Put(obj); err != nil {
			return err
		}
	}
	c.deliver(c.storeList(list, info.ResourceVersion, initial))
	return nil
}

func (c *deltaConsumer) storeList(list *stagedList, version string, initial bool) []fanout.Event {
	w := c.store.objects.table.Lock()
	defer w.Unlock()
	old := c.store.objects.replace(w, list.rows, exactly(version))
	events := make([]fanout.Event, 0, list.Len())
	for _, event := range list.tombstones(old) {
		events = append(events, event)
	}
	for _, event := range list.arrivals(old, addKind(initial), false) {
		events = append(events, event)
	}
	return events
}
