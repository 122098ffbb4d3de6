package cache

import (
	"errors"
	"iter"
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"

	"example.com/reinform/internal/equal"
	"example.com/reinform/internal/fanout"
	"example.com/reinform/internal/table"
)

// What goes before a transform's error depends on where client-go would have run it.
const (
	transformingPrefix = "transforming: "
	enqueuePrefix      = "couldn't enqueue object: "
)

func transformErrorPrefix(streamed, atomic bool) string {
	switch {
	case streamed:
		return transformingPrefix
	case atomic:
		return ""
	}
	return enqueuePrefix
}

// With both of these, an object is not to be stored.
var (
	errFiltered    = errors.New("the filter rejects the object")
	errNeverStored = errors.New("the filter rejects the object, and no earlier state of it was stored")
)

// A stagedList is a reflector.List that keys and transforms each object as it
// comes, so that what the transform drops is never held for long.
type stagedList struct {
	streamed bool
	admit    func(obj any) (key string, stored any, err error)
	// keyOfRemoved gives the key under which admit put an object that a stream then deleted.
	keyOfRemoved KeyFunc
	// cached, if set, has the objects that equal ones can be exchanged for.
	cached *table.Table
	commit func(list *stagedList, resourceVersion string) error

	rows *table.Rows
	// sequence has every Put, but only once a key has come twice in a list that
	// is not streamed. Handlers hear of both objects.
	sequence []table.Change
}

func (l *stagedList) Put(obj any) error {
	switch key, stored, err := l.admit(obj); {
	case err == nil:
		l.put(key, stored)
	case errors.Is(err, errFiltered):
		if l.streamed {
			l.rows.Delete(key)
		}
	case !errors.Is(err, errNeverStored):
		return err
	}
	return nil
}

func (l *stagedList) put(key string, obj any) {
	if l.cached != nil {
		if old, ok := l.cached.Get(key); ok && unchanged(old, obj) {
			obj = old
		}
	}
	earlier, repeated := l.rows.Put(key, obj)
	if repeated && !l.streamed && l.sequence == nil {
		for i := range l.rows.Len() {
			k, o := l.rows.At(i)
			if k == key {
				o = earlier
			}
			l.sequence = append(l.sequence, table.Change{Key: k, Object: o})
		}
	}
	if l.sequence != nil {
		l.sequence = append(l.sequence, table.Change{Key: key, Object: obj})
	}
}

func (l *stagedList) Remove(obj any) error {
	key, err := l.keyOfRemoved(obj)
	if err == nil {
		l.rows.Delete(key)
	} else if errors.Is(err, errNeverStored) {
		return nil
	}
	return err
}

func (l *stagedList) Len() int { return max(l.rows.Len(), len(l.sequence)) }

func (l *stagedList) at(i int) (key string, obj any) {
	if l.sequence != nil {
		return l.sequence[i].Key, l.sequence[i].Object
	}
	return l.rows.At(i)
}

func (l *stagedList) Items() []any {
	items := make([]any, l.Len())
	for i := range items {
		_, items[i] = l.at(i)
	}
	return items
}

func (l *stagedList) Commit(resourceVersion string) error { return l.commit(l, resourceVersion) }

// nonEmpty returns t if a list could find anything in it.
func nonEmpty(t *table.Table) *table.Table {
	if t.Len() == 0 {
		return nil
	}
	return t
}

// unchanged reports whether cached can stand in for fresh. Equal versions are
// not enough: fakes set none, and a transform may depend on more than its input.
func unchanged(cached, fresh any) bool {
	a, errA := meta.Accessor(cached)
	b, errB := meta.Accessor(fresh)
	return errA == nil && errB == nil &&
		a.GetResourceVersion() == b.GetResourceVersion() && a.GetUID() == b.GetUID() && equal.Deep(cached, fresh)
}

// tombstones yields a delete for each object of old that l lacks.
func (l *stagedList) tombstones(old *table.Rows) iter.Seq2[string, fanout.Event] {
	return func(yield func(string, fanout.Event) bool) {
		for i := range old.Len() {
			key, obj := old.At(i)
			if _, listed := l.rows.Get(key); !listed &&
				!yield(key, fanout.Event{Kind: fanout.Delete, Object: DeletedFinalStateUnknown{Key: key, Obj: obj}}) {
				return
			}
		}
	}
}

// arrivals yields an update or, if old lacks it, an add for each object of l.
// If they count as written one by one, a key that comes again is an update of the earlier object.
func (l *stagedList) arrivals(old *table.Rows, add fanout.Kind, oneByOne bool) iter.Seq2[string, fanout.Event] {
	return func(yield func(string, fanout.Event) bool) {
		var written table.Rows
		for i := range l.Len() {
			key, obj := l.at(i)
			event := fanout.Event{Kind: add, Object: obj}
			before, known := old.Get(key)
			if oneByOne && l.sequence != nil {
				if earlier, repeated := written.Put(key, obj); repeated {
					before, known = earlier, true
				}
			}
			if known {
				event.Old, event.Kind = before, updateKind(before, obj)
				if event.Kind == fanout.SameVersion && reflect.TypeOf(obj).Kind() == reflect.Pointer && event.Old == obj {
					event.Kind = fanout.SameObject
				}
			}
			if !yield(key, event) {
				return
			}
		}
	}
}

// updateKind counts an update that does not move the version as a resync, as client-go does.
func updateKind(old, obj any) fanout.Kind {
	if version := versionOf(obj); version.Set && version == versionOf(old) {
		return fanout.SameVersion
	}
	return fanout.Update
}

func addKind(isInInitialList bool) fanout.Kind {
	if isInInitialList {
		return fanout.InitialAdd
	}
	return fanout.Add
}
