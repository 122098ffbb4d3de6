package cache

import "errors"

// DeltaType says what a [Delta] reports.
type DeltaType string

// The kinds of [Delta].
const (
	// Added, Updated and Deleted come from the methods Add, Update and Delete.
	// Replace also gives a Deleted for each object that has vanished.
	Added   DeltaType = "Added"
	Updated DeltaType = "Updated"
	Deleted DeltaType = "Deleted"
	// Replaced carries one object of a list, which may or may not have changed.
	Replaced DeltaType = "Replaced"
	// Sync carries one known object during a resync. A [DeltaFIFO] also uses it
	// in place of Replaced, unless EmitDeltaTypeReplaced is set.
	Sync DeltaType = "Sync"
)

// The kinds of Delta that a RealFIFO with atomic events adds. Not every release exports them.
const (
	replacedAll DeltaType = "ReplacedAll"
	syncAll     DeltaType = "SyncAll"
	bookmark    DeltaType = "Bookmark"
)

// aboutOneObject reports whether a Delta of this type has a key.
func (t DeltaType) aboutOneObject() bool {
	return t != replacedAll && t != syncAll && t != bookmark
}

// Delta is one change. Object is the state that it led to or, for a deletion,
// the last state before it.
type Delta struct {
	Type   DeltaType
	Object any
}

// Deltas are changes of one object, oldest first.
type Deltas []Delta

// Oldest points to the first element, or is nil if d is empty.
func (d Deltas) Oldest() *Delta {
	if len(d) == 0 {
		return nil
	}
	return &d[0]
}

// Newest points to the last element, or is nil if d is empty.
func (d Deltas) Newest() *Delta {
	if len(d) == 0 {
		return nil
	}
	return &d[len(d)-1]
}

// ErrZeroLengthDeltasObject is the cause in the [KeyError] for an empty [Deltas].
var ErrZeroLengthDeltasObject = errors.New("0 length Deltas object; can't get key")

// KeyLister lists the keys of a collection.
type KeyLister interface {
	ListKeys() []string
}

// KeyGetter looks into a collection by key.
type KeyGetter interface {
	// GetByKey returns the object with this key, and whether there is one.
	GetByKey(key string) (value any, exists bool, err error)
}

// KeyListerGetter is a queue's view of the objects that its consumer holds.
type KeyListerGetter interface {
	KeyLister
	KeyGetter
}
