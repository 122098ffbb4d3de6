//go:build !before_v36

package cache

import (
	"cmp"

	"k8s.io/klog/v2"
)

// The kinds of [Delta] that only a [RealFIFO] with AtomicEvents makes.
const (
	// ReplacedAll carries a whole list, as a [ReplacedAllInfo].
	ReplacedAll DeltaType = "ReplacedAll"
	// SyncAll asks for a resync of every object, and carries a [SyncAllInfo].
	SyncAll DeltaType = "SyncAll"
	// Bookmark carries a resourceVersion alone, as a [BookmarkInfo].
	Bookmark DeltaType = "Bookmark"
)

// ReplacedAllInfo is the Object of a [ReplacedAll] delta.
type ReplacedAllInfo struct {
	// ResourceVersion is the version of the list.
	ResourceVersion string
	// Objects are its items, already transformed.
	Objects []any
}

// BookmarkInfo is the Object of a [Bookmark] delta.
type BookmarkInfo struct {
	// ResourceVersion is the version that the source has reached.
	ResourceVersion string
}

// SyncAllInfo is the Object of a [SyncAll] delta.
type SyncAllInfo struct{}

// Code that all releases share uses these names.
type (
	replacedAllInfo = ReplacedAllInfo
	bookmarkInfo    = BookmarkInfo
	syncAllInfo     = SyncAllInfo
)

// QueueWithBatch is a [Queue] that can hand over several entries at once.
type QueueWithBatch interface {
	Queue

	// PopBatch is Pop for a run of entries. It calls processSingle if the run
	// has one entry and processBatch otherwise, so the two must agree.
	PopBatch(processBatch ProcessBatchFunc, processSingle PopProcessFunc) error
}

func popBatchOf(queue QueueWithBatch, processBatch ProcessBatchFunc, processSingle PopProcessFunc) error {
	return queue.PopBatch(processBatch, processSingle)
}

// Name returns the queue's name, for [DoneChecker].
func (q *queueBase) Name() string { return q.name }

// Done returns a channel that is closed when HasSynced becomes true.
func (q *queueBase) Done() <-chan struct{} { return q.synced }

// HasSyncedChecker returns f, which is done when HasSynced is true.
func (f *FIFO) HasSyncedChecker() DoneChecker { return f }

// HasSyncedChecker returns f, which is done when HasSynced is true.
func (f *DeltaFIFO) HasSyncedChecker() DoneChecker { return f }

// HasSyncedChecker returns f, which is done when HasSynced is true.
func (f *RealFIFO) HasSyncedChecker() DoneChecker { return f }

func (c *controller) HasSyncedChecker() DoneChecker { return c.config.HasSyncedChecker() }

// DeltaFIFOOptions configures a [DeltaFIFO]. The zero value is valid.
type DeltaFIFOOptions struct {
	// Logger gets the queue's log, under its name. The default is klog.Background.
	Logger *klog.Logger

	// Name is the queue's name. The default is "DeltaFIFO".
	Name string

	// KeyFunction identifies objects. The default is [MetaNamespaceKeyFunc].
	KeyFunction KeyFunc

	// KnownObjects are the objects that the consumer holds. Without them, Resync
	// does nothing, and only objects still in the queue can be deleted. Change
	// them only from Pop's function, so that they keep step with the queue.
	KnownObjects KeyListerGetter

	// EmitDeltaTypeReplaced has Replace queue [Replaced] deltas, not [Sync] ones.
	EmitDeltaTypeReplaced bool

	// Transformer, if set, is applied to each object as it is queued.
	Transformer TransformFunc
}

func (o *DeltaFIFOOptions) nameAndLogger() (string, klog.Logger) {
	name := cmp.Or(o.Name, "DeltaFIFO")
	return name, queueLogger(o.Logger, name)
}

func queueLogger(chosen *klog.Logger, name string) klog.Logger {
	background := klog.Background()
	return klog.LoggerWithName(*cmp.Or(chosen, &background), name)
}
