//go:build !before_v36

package cache

import (
	"cmp"

	"k8s.io/klog/v2"
	"k8s.io/utils/trace"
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
		metrics:      newQueueMetrics(opts.Identifier, opts.MetricsProvider),
	}
	if name := opts.Identifier.Name(); name != "" {
		f.traceLabels = append(f.traceLabels, trace.Field{Key: "Name", Value: name})
	}
	if resource := opts.Identifier.GroupVersionResource(); !resource.Empty() {
		f.traceLabels = append(f.traceLabels, trace.Field{Key: "Resource", Value: resource})
	}
	f.init(cmp.Or(opts.Identifier.Name(), opts.Name, "RealFIFO"))
	f.deltaSource = newDeltaSource(opts.KeyFunction, opts.KnownObjects, opts.Transformer, queueLogger(opts.Logger, f.name))
	return f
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

// PopBatch is Pop for up to 1,000 deltas. It calls processSingle for one delta, and
// processBatch for more. A batch does not reach beyond the initial list, and a
// delta that is not about one object comes alone. Up to client-go v0.37, a batch
// also holds no key twice.
func (f *RealFIFO) PopBatch(processBatch ProcessBatchFunc, processSingle PopProcessFunc) error {
	return f.popBatch(processBatch, processSingle)
}
