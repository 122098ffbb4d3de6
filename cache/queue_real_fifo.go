package cache

import (
	"cmp"
	"slices"

	"k8s.io/klog/v2"
)

// RealFIFOOptions configures a [RealFIFO]. Exactly one of KnownObjects and
// AtomicEvents must be set.
type RealFIFOOptions struct {
	// Logger gets the queue's log, under its name. The default is klog.Background.
	Logger *klog.Logger

	// Name is the queue's name, unless Identifier has one. The default is "RealFIFO".
	Name string

	// KeyFunction identifies objects. The default is [MetaNamespaceKeyFunc].
	KeyFunction KeyFunc

	// KnownObjects are the objects that the consumer holds, from which Replace
	// and Resync work out their deltas. Change them only from Pop's function.
	KnownObjects KeyListerGetter

	// Transformer, if set, is applied to each object as it is queued.
	Transformer TransformFunc

	// AtomicEvents has Replace queue one [ReplacedAll] and Resync one [SyncAll],
	// and leaves it to the consumer to compare them with what it holds.
	AtomicEvents bool

	// UnlockWhileProcessing lets producers go on while the consumer works,
	// unless the queue is long. It needs AtomicEvents, and a single consumer.
	UnlockWhileProcessing bool

	// Identifier labels metrics and traces. Unless it is reserved, there are no metrics.
	Identifier InformerNameAndResource

	// MetricsProvider overrides the one given to [SetInformerMetricsProvider].
	MetricsProvider InformerMetricsProvider

	// EmitDeltaTypeBookmark turns on [RealFIFO.Bookmark]. It needs AtomicEvents.
	EmitDeltaTypeBookmark bool
}

// conflict describes the first contradiction in o, if it has one.
func (o *RealFIFOOptions) conflict() string {
	switch {
	case o.AtomicEvents && o.KnownObjects != nil:
		return "knownObjects must not be provided when AtomicEvents is true"
	case o.AtomicEvents:
		return ""
	case o.UnlockWhileProcessing:
		return "UnlockWhileProcessing must be false when AtomicEvents is false"
	case o.KnownObjects == nil:
		return "knownObjects must be provided when AtomicEvents is false"
	case o.EmitDeltaTypeBookmark:
		return "EmitDeltaTypeBookmark must be false when AtomicEvents is false"
	}
	return ""
}

// RealFIFO is a [Queue] that delivers every change, in the order of arrival,
// and merges none.
type RealFIFO struct {
	queueBase
	deltaSource
	atomicEvents, unlocks, bookmarks bool
	id                               InformerNameAndResource
	metrics                          queueMetrics

	deltas shrinkingRing[Delta]
	inHand []Delta // popped, and being processed without the lock
}

var (
	_ QueueWithBatch    = (*RealFIFO)(nil)
	_ TransformingStore = (*RealFIFO)(nil)
)

// NewRealFIFO returns a RealFIFO without atomic events. knownObjects is required.
//
// Deprecated: Use [NewRealFIFOWithOptions].
func NewRealFIFO(keyFunc KeyFunc, knownObjects KeyListerGetter, transformer TransformFunc) *RealFIFO {
	return NewRealFIFOWithOptions(RealFIFOOptions{KeyFunction: keyFunc, KnownObjects: knownObjects, Transformer: transformer})
}

// NewRealFIFOWithOptions returns an empty RealFIFO. It panics if the options
// contradict each other.
func NewRealFIFOWithOptions(opts RealFIFOOptions) *RealFIFO {
	if conflict := opts.conflict(); conflict != "" {
		panic("coding error: " + conflict)
	}
	f := &RealFIFO{
		atomicEvents: opts.AtomicEvents,
		unlocks:      opts.UnlockWhileProcessing,
		bookmarks:    opts.EmitDeltaTypeBookmark,
		id:           opts.Identifier,
		metrics:      newQueueMetrics(opts.Identifier, opts.MetricsProvider),
	}
	f.init(cmp.Or(opts.Identifier.Name(), opts.Name, "RealFIFO"))
	f.deltaSource = newDeltaSource(opts.KeyFunction, opts.KnownObjects, opts.Transformer, queueLogger(opts.Logger, f.name))
	return f
}

// HasSyncedChecker returns f, which is done when HasSynced is true.
func (f *RealFIFO) HasSyncedChecker() DoneChecker { return f }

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
	if delta.Type != Bookmark {
		f.metrics.depth.Set(float64(f.deltas.len()))
	}
}

// Bookmark queues a [Bookmark] delta, if EmitDeltaTypeBookmark is set.
func (f *RealFIFO) Bookmark(resourceVersion string) error {
	if f.bookmarks {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.push(Delta{Bookmark, BookmarkInfo{resourceVersion}})
	}
	return nil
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
		if list, ok := delta.Object.(ReplacedAllInfo); ok {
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
