package cache

import (
	"slices"

	"k8s.io/utils/trace"
)

// RealFIFO is a [Queue] that delivers every change, deletions included, in the order
// of arrival across all objects, and merges none. It is for a single consumer.
type RealFIFO struct {
	queueBase
	deltaSource
	atomicEvents, unlocks bool
	bookmarks             bool //nolint:unused // v0.35 has no bookmarks.
	traceLabels           []trace.Field
	metrics               queueMetrics

	deltas shrinkingRing[Delta]
	inHand []Delta // popped, and being processed without the lock
}

var (
	_ QueueWithBatch    = (*RealFIFO)(nil)
	_ TransformingStore = (*RealFIFO)(nil)
)

// keyOf returns the key of an object, a tombstone, a Delta or a Deltas.
func (f *RealFIFO) keyOf(obj any) (string, error) {
	obj, err := newestIfDeltas(obj)
	if err != nil {
		return "", err
	}
	if delta, ok := obj.(Delta); ok {
		obj = delta.Object
	}
	return f.keyOfLive(obj)
}

// Add queues an [Added] delta.
func (f *RealFIFO) Add(obj any) error { return f.write(Added, obj) }

// Update queues an [Updated] delta.
func (f *RealFIFO) Update(obj any) error { return f.write(Updated, obj) }

// Delete queues a [Deleted] delta, whether or not the object is known.
func (f *RealFIFO) Delete(obj any) error { return f.write(Deleted, obj) }

func (f *RealFIFO) write(change DeltaType, obj any) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.begin(0)
	if _, err := keyOrKeyError(f.keyOf, obj); err != nil {
		return err
	}
	return f.transformAndPush(change, obj)
}

func (f *RealFIFO) transformAndPush(change DeltaType, obj any) error {
	obj, err := f.transformedUnlessTombstone(obj)
	if err == nil {
		f.push(Delta{change, obj})
	}
	return err
}

func (f *RealFIFO) push(delta Delta) {
	f.deltas.push(delta)
	f.changed.Broadcast()
	if delta.Type != bookmark {
		f.metrics.depth.Set(float64(f.deltas.len()))
	}
}

// knownObject returns the latest state of key: queued, being processed, or else
// the consumer's. It searches the queue, so it is not for every event.
func (f *RealFIFO) knownObject(key string) (any, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	hasKey := func(obj any) bool {
		k, err := f.keyOf(obj)
		return err == nil && k == key
	}
	for i := f.deltas.len() - 1; i >= -len(f.inHand); i-- {
		var delta Delta
		if i >= 0 {
			delta = *f.deltas.at(i)
		} else {
			delta = f.inHand[len(f.inHand)+i]
		}
		if list, ok := delta.Object.(replacedAllInfo); ok {
			for _, obj := range slices.Backward(list.Objects) {
				if hasKey(obj) {
					return obj, true
				}
			}
			return nil, false
		}
		if delta.Type.aboutOneObject() && hasKey(delta.Object) {
			obj := contentOfTombstone(delta.Object)
			return obj, obj != nil
		}
	}
	return f.lookUpKnown(key)
}
