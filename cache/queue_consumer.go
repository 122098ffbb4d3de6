package cache

import (
	"errors"
	"sync/atomic"

	"example.com/reinform/internal/fanout"
	"example.com/reinform/internal/ingest"
	"example.com/reinform/internal/table"
)

// A deltaConsumer applies an unshared informer's deltas to its store and then
// calls its handler, which may itself use the store. The handler hears of all
// that was stored, also if an index function then panics.
type deltaConsumer struct {
	store        *cache
	handler      ResourceEventHandler
	resyncQueued *atomic.Bool
}

// each handles deltas one after another.
func (c *deltaConsumer) each(deltas Deltas, initial bool) error {
	for i, delta := range deltas {
		var err error
		switch delta.Type {
		case replacedAll:
			err = c.replaceAll(delta.Object.(replacedAllInfo), initial)
		case syncAll:
			c.resync()
		case bookmark:
			c.store.objects.Bookmark(delta.Object.(bookmarkInfo).ResourceVersion)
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
func (c *deltaConsumer) together(deltas []Delta, initial bool) (err error) {
	events := make([]fanout.Event, 0, 8)
	defer func() { c.deliver(events) }()
	w := c.store.lock()
	defer w.unlock()
	for _, delta := range deltas {
		key, keyErr := c.store.keyOf(delta.Object)
		if keyErr != nil {
			err = errors.Join(err, keyErr)
			continue
		}
		change := table.Change{Key: key, Object: delta.Object, Delete: delta.Type == Deleted}
		old, existed := w.apply(change, versionOf(delta.Object))
		if change.Delete {
			events = append(events, fanout.Event{Kind: fanout.Delete, Object: delta.Object})
		} else {
			events = append(events, eventFor(ingest.Change{Old: old, Object: delta.Object, Existed: existed}, initial))
		}
	}
	return err
}

func (c *deltaConsumer) replaceAll(info replacedAllInfo, initial bool) error {
	list := c.store.newList(false)
	if err := list.PutAll(info.Objects); err != nil {
		return err
	}
	events := make([]fanout.Event, 0, list.Len())
	defer func() { c.deliver(events) }()
	w := c.store.lock()
	defer w.unlock()
	old := w.replace(list.Rows(), exactly(info.ResourceVersion)).Rows()
	for key, obj := range list.Vanished(old) {
		events = append(events, tombstoneFor(key, obj))
	}
	for change := range list.Changes(old, false) {
		events = append(events, eventFor(change, initial))
	}
	return nil
}

func (c *deltaConsumer) deliver(events []fanout.Event) {
	for i := range events {
		events[i].Deliver(c.handler)
	}
}

func (c *deltaConsumer) resync() {
	defer c.resyncQueued.Store(false)
	for _, obj := range c.store.List() {
		c.handler.OnUpdate(obj, obj)
	}
}
