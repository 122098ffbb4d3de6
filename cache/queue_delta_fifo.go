package cache

import (
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/trace"

	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/shrink"
)

// DeltaFIFO is a [Queue] in which a key waits with all its changes, and is popped
// as a [Deltas]. It suits a consumer that wants everything that happened to an
// object since it last saw it, deletions and resyncs included. Keys are popped in
// the order of their first waiting change. Two deletions in a row are merged, and
// one that was seen wins over a [DeletedFinalStateUnknown].
//
// Pop's function holds the queue's lock. So it is the one place to change the
// KnownObjects safely, and while it runs no producer can add.
type DeltaFIFO struct {
	queueBase
	deltaSource
	listedAs DeltaType

	pending shrink.Map[string, Deltas] // no value is empty
	order   shrinkingRing[string]      // the keys of pending
}

var (
	_ Queue             = (*DeltaFIFO)(nil)
	_ TransformingStore = (*DeltaFIFO)(nil)
)

// NewDeltaFIFO returns a DeltaFIFO that reports lists and resyncs alike as [Sync].
//
// Deprecated: Use [NewDeltaFIFOWithOptions].
func NewDeltaFIFO(keyFunc KeyFunc, knownObjects KeyListerGetter) *DeltaFIFO {
	return NewDeltaFIFOWithOptions(DeltaFIFOOptions{KeyFunction: keyFunc, KnownObjects: knownObjects})
}

// NewDeltaFIFOWithOptions returns an empty DeltaFIFO.
func NewDeltaFIFOWithOptions(opts DeltaFIFOOptions) *DeltaFIFO {
	f := &DeltaFIFO{listedAs: Sync}
	if opts.EmitDeltaTypeReplaced {
		f.listedAs = Replaced
	}
	f.pending.Keep = keptRoom
	name, logger := opts.nameAndLogger()
	f.init(name)
	f.deltaSource = newDeltaSource(opts.KeyFunction, opts.KnownObjects, opts.Transformer, logger)
	return f
}

// KeyOf returns the key of an object, a tombstone or a [Deltas].
func (f *DeltaFIFO) KeyOf(obj any) (string, error) { return f.keyOf(obj) }

func (f *DeltaFIFO) keyOf(obj any) (string, error) {
	obj, err := newestIfDeltas(obj)
	if err != nil {
		return "", err
	}
	return f.keyOfLive(obj)
}

// Add queues an [Added] delta.
func (f *DeltaFIFO) Add(obj any) error { return f.write(Added, obj) }

// Update queues an [Updated] delta.
func (f *DeltaFIFO) Update(obj any) error { return f.write(Updated, obj) }

func (f *DeltaFIFO) write(change DeltaType, obj any) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.begin(0)
	key, err := keyOrKeyError(f.keyOf, obj)
	if err != nil {
		return err
	}
	return f.transformAndPush(key, change, obj)
}

// Delete queues a [Deleted] delta, unless the object is neither queued nor
// known, as when a Replace has already reported its deletion.
func (f *DeltaFIFO) Delete(obj any) error {
	key, err := keyOrKeyError(f.keyOf, obj)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.begin(0)
	if !f.mayBeKnown(key) && !f.isQueued(key) {
		return nil
	}
	return f.transformAndPush(key, Deleted, obj)
}

func (f *DeltaFIFO) mayBeKnown(key string) bool {
	if f.known == nil {
		return false
	}
	_, exists, err := f.known.GetByKey(key)
	return exists || err != nil
}

func (f *DeltaFIFO) isQueued(key string) bool { return f.pending.Entries[key] != nil }

// knownObject returns the latest state of key: queued, or else the consumer's.
func (f *DeltaFIFO) knownObject(key string) (any, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if newest := f.pending.Entries[key].Newest(); newest != nil {
		obj := contentOfTombstone(newest.Object)
		return obj, obj != nil
	}
	return f.lookUpKnown(key)
}

func (f *DeltaFIFO) transformAndPush(key string, change DeltaType, obj any) error {
	obj, err := f.transformedUnlessTombstone(obj)
	if err == nil {
		f.push(key, Delta{change, obj})
	}
	return err
}

func (f *DeltaFIFO) push(key string, delta Delta) {
	deltas := f.pending.Entries[key]
	if last := deltas.Newest(); last != nil && last.Type == Deleted && delta.Type == Deleted {
		// A deletion that was seen says more than one that was inferred.
		if _, inferred := last.Object.(DeletedFinalStateUnknown); inferred {
			*last = delta
		}
		return
	}
	if f.pending.Set(key, append(deltas, delta)) {
		f.order.push(key)
		f.changed.Broadcast()
	}
}

// Pop waits for a key, removes its [Deltas], and calls process with them under
// the queue's lock. It returns them and process's error.
func (f *DeltaFIFO) Pop(process PopProcessFunc) (any, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.await(f.order.len) {
		return nil, ErrFIFOClosed
	}
	defer f.processed(1)
	key := f.order.pop()
	deltas, _ := f.pending.Take(key)
	if depth := f.order.len(); depth > tracedQueueDepth {
		defer trace.New("DeltaFIFO Pop Process", popTraceFields(key, depth)...).LogIfLong(slowPop)
	}
	var popped any = deltas
	return popped, process(popped, !f.HasSynced())
}

// Replace queues each object of list, and then a tombstone for each queued or
// known object that list lacks. It stops at the first failing key or transform.
func (f *DeltaFIFO) Replace(list []any, _ string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	listed := make(sets.Set[string], len(list))
	for _, obj := range list {
		key, err := keyOrKeyError(f.keyOf, obj)
		if err != nil {
			return err
		}
		if err := f.transformAndPush(key, f.listedAs, obj); err != nil {
			return errors.New("couldn't enqueue object: " + err.Error())
		}
		listed.Insert(key)
	}
	for key := range f.order.all() {
		if !listed.Has(key) {
			last := contentOfTombstone(f.pending.Entries[key].Newest().Object)
			f.push(key, Delta{Deleted, DeletedFinalStateUnknown{key, last}})
		}
	}
	f.deleteKnownUnlessQueued()
	f.begin(f.order.len())
	return nil
}

func (f *DeltaFIFO) deleteKnownUnlessQueued() {
	if f.known == nil {
		return
	}
	for _, key := range f.known.ListKeys() {
		if f.isQueued(key) {
			continue
		}
		tombstone := DeletedFinalStateUnknown{Key: key}
		switch obj, exists, err := f.known.GetByKey(key); {
		case err != nil:
			compat.ReportDeltaFIFOLookup(f.logger, err, "Unexpected error during lookup, placing DeleteFinalStateUnknown marker without object", key)
		case exists:
			tombstone.Obj = obj
		default:
			f.logger.Info("Key does not exist in known objects store, placing DeleteFinalStateUnknown marker without object", "key", key)
		}
		f.push(key, Delta{Deleted, tombstone})
	}
}

// Resync queues a [Sync] delta for each known object. Keys that are already
// queued are left out, since their known object is out of date.
func (f *DeltaFIFO) Resync() error {
	if f.known == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, knownAs := range f.known.ListKeys() {
		switch obj, exists, err := f.known.GetByKey(knownAs); {
		case err != nil:
			compat.ReportDeltaFIFOLookup(f.logger, err, "Unexpected error during lookup, unable to queue object for sync", knownAs)
		case exists:
			key, err := keyOrKeyError(f.keyOf, obj)
			if err != nil {
				return err
			}
			if !f.isQueued(key) {
				f.push(key, Delta{Sync, obj})
			}
		default:
			f.logger.Info("Key does not exist in known objects store, unable to queue object for sync", "key", knownAs)
		}
	}
	return nil
}
