package cache

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"example.com/reinform/internal/compat"
)

// Replace queues a list. With AtomicEvents that is one [ReplacedAll]. Otherwise
// it is a tombstone for each queued or known object that the list lacks, and
// then a [Replaced] for each of its objects, up to the first failing transform.
func (f *RealFIFO) Replace(newItems []any, resourceVersion string) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.atomicEvents {
		err = f.pushWholeList(slices.Clone(newItems), resourceVersion)
	} else {
		err = f.pushListByObject(newItems)
	}
	if err == nil {
		f.begin(f.deltas.len())
	}
	return err
}

// pushWholeList transforms list in place and queues it.
func (f *RealFIFO) pushWholeList(list []any, resourceVersion string) (err error) {
	if f.transform != nil {
		if list == nil {
			list = []any{}
		}
		for i := range list {
			if list[i], err = f.transformed(list[i]); err != nil {
				return err
			}
		}
	}
	f.push(Delta{replacedAll, replacedAllInfo{resourceVersion, list}})
	return nil
}

func (f *RealFIFO) pushListByObject(list []any) error {
	// settled has the keys that need no tombstone, or no further one.
	settled := make(sets.Set[string], len(list))
	for _, obj := range list {
		key, err := keyOrKeyError(f.keyOf, obj)
		if err != nil {
			return err
		}
		settled.Insert(key)
	}
	if err := f.deleteQueued(settled); err != nil {
		return err
	}
	f.deleteKnown(settled)
	for _, obj := range list {
		if err := f.transformAndPush(Replaced, obj); err != nil {
			return fmt.Errorf("couldn't enqueue object: %w", err)
		}
	}
	return nil
}

// deleteQueued makes each queued key that is not settled end with a deletion, and settles it.
func (f *RealFIFO) deleteQueued(settled sets.Set[string]) error {
	var vanished []string
	newest := map[string]Delta{}
	for delta := range f.deltas.all() {
		key, err := keyOrKeyError(f.keyOf, delta.Object)
		if err != nil {
			return err
		}
		if settled.Has(key) {
			continue
		}
		if newest[key].Type == "" {
			vanished = append(vanished, key)
		}
		newest[key] = delta
	}
	for _, key := range vanished {
		if last := newest[key]; last.Type != Deleted {
			f.push(Delta{Deleted, DeletedFinalStateUnknown{key, last.Object}})
		}
	}
	settled.Insert(vanished...)
	return nil
}

// deleteKnown queues a tombstone for each known key that is not settled.
func (f *RealFIFO) deleteKnown(settled sets.Set[string]) {
	for _, key := range f.known.ListKeys() {
		if !settled.Has(key) {
			obj, _ := f.knownOrReport(key,
				"Error during lookup, placing DeleteFinalStateUnknown marker without object",
				"Key does not exist in known objects store, placing DeleteFinalStateUnknown marker without object")
			f.push(Delta{Deleted, DeletedFinalStateUnknown{key, obj}})
		}
	}
}

// knownOrReport returns the consumer's object for a key that it has just listed.
func (f *RealFIFO) knownOrReport(key, ifFailed, ifMissing string) (any, bool) {
	obj, exists, err := f.known.GetByKey(key)
	message := ifFailed
	if err == nil {
		if exists {
			return obj, true
		}
		message = ifMissing
	}
	compat.ReportRealFIFOLookup(f.logger, err, message, key)
	return nil, false
}

// Resync queues one [SyncAll] with AtomicEvents. Otherwise it queues a [Sync]
// for each known object, except those that a queued delta has made out of date.
func (f *RealFIFO) Resync() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.atomicEvents {
		f.push(Delta{syncAll, syncAllInfo{}})
		return nil
	}

	queued := sets.Set[string]{}
	for delta := range f.deltas.all() {
		key, err := f.keyOf(delta.Object)
		if err != nil {
			return KeyError{Obj: delta, Err: err}
		}
		queued.Insert(key)
	}
	for _, key := range f.known.ListKeys() {
		if queued.Has(key) {
			continue
		}
		obj, ok := f.knownOrReport(key,
			"Unable to queue object for sync",
			"Key does not exist in known objects store, unable to queue object for sync")
		if !ok {
			continue
		}
		if _, err := keyOrKeyError(f.keyOf, obj); err != nil {
			if !compat.ResyncErrorHasCause {
				err = nil
			}
			return fmt.Errorf("couldn't queue object: %w", err)
		}
		f.push(Delta{Sync, obj})
	}
	return nil
}
