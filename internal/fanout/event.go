package fanout

import "iter"

// A Handler receives events, one at a time, on goroutines of the hub.
type Handler interface {
	OnAdd(obj any, isInInitialList bool)
	OnUpdate(oldObj, newObj any)
	OnDelete(obj any)
}

// A Kind says which callback an event causes, and for whom.
type Kind uint8

const (
	// Add goes to everyone.
	Add Kind = iota
	// InitialAdd is an Add that a subscription must get before it is synced.
	InitialAdd
	// Delete goes to everyone.
	Delete
	// Update goes to everyone.
	Update
	// SameVersion is an update that did not move the resourceVersion. It goes to
	// those who are syncing when it is appended, and to those who coalesce, since
	// their next old object must be one that they saw.
	SameVersion
	// SameObject is an update from an object to itself, for what a relist found
	// unchanged. It goes only to those who are syncing when it is appended. If it
	// still waits at the next such relist, it is delivered with that one's copy.
	SameObject
	// resync is an update from an object to itself that comes from Hub.Resync.
	resync
)

// An Event is one change. Old is set for updates only.
type Event struct {
	Kind        Kind
	Old, Object any
}

// Deliver makes the callback of h that e causes.
func (e *Event) Deliver(h Handler) {
	switch e.Kind {
	case Add, InitialAdd:
		h.OnAdd(e.Object, e.Kind == InitialAdd)
	case Delete:
		h.OnDelete(e.Object)
	default:
		h.OnUpdate(e.Old, e.Object)
	}
}

// A Snapshot is a set of objects that never changes.
type Snapshot interface {
	Len() int
	// Run returns the first object in a slot from this one on, and some in the slots
	// right after it. Slots count from zero, and some may be vacant.
	Run(from int) (first int, objects []any)
	// All yields each key with its object.
	All() iter.Seq2[string, any]
}
