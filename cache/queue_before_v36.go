//go:build before_v36

package cache

import (
	"errors"

	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
)

// No queue of client-go v0.35 makes a delta that carries one of these.
type (
	replacedAllInfo struct {
		ResourceVersion string
		Objects         []any
	}
	bookmarkInfo struct{ ResourceVersion string }
	syncAllInfo  struct{}
)

type QueueWithBatch interface {
	Queue

	// PopBatch is Pop for a run of one or more entries.
	PopBatch(ProcessBatchFunc) error
}

func popBatchOf(queue QueueWithBatch, processBatch ProcessBatchFunc, _ PopProcessFunc) error {
	return queue.PopBatch(processBatch)
}

// Pop waits for an entry of queue and returns it, or nil if the queue is closed
// and empty. It is meant for tests: the entry is processed outside the queue's
// lock, so a Replace or a Resync can miss it. client-go v0.36 removes it.
func Pop(queue Queue) any {
	var popped any
	_, _ = queue.Pop(func(entry any, _ bool) error {
		popped = entry
		return nil
	})
	return popped
}

type DeltaFIFOOptions struct {
	KeyFunction           KeyFunc
	KnownObjects          KeyListerGetter
	EmitDeltaTypeReplaced bool
	Transformer           TransformFunc
	// Logger gets the queue's log. The default is klog.Background.
	Logger *klog.Logger
}

func (o *DeltaFIFOOptions) nameAndLogger() (string, klog.Logger) {
	return "DeltaFIFO", ptr.Deref(o.Logger, klog.Background())
}

// RealFIFOOptions configures a [RealFIFO]. KnownObjects is required.
type RealFIFOOptions struct {
	KeyFunction  KeyFunc
	KnownObjects KeyListerGetter
	Transformer  TransformFunc
}

// NewRealFIFO is [NewRealFIFOWithOptions] with positional arguments.
func NewRealFIFO(keyFunc KeyFunc, knownObjects KeyListerGetter, transformer TransformFunc) *RealFIFO {
	return NewRealFIFOWithOptions(RealFIFOOptions{keyFunc, knownObjects, transformer})
}

// NewRealFIFOWithOptions returns an empty RealFIFO. It panics without KnownObjects.
func NewRealFIFOWithOptions(opts RealFIFOOptions) *RealFIFO {
	if opts.KnownObjects == nil {
		panic("coding error: knownObjects must be provided")
	}
	f := &RealFIFO{metrics: noQueueMetrics}
	f.init("RealFIFO")
	f.deltaSource = newDeltaSource(opts.KeyFunction, opts.KnownObjects, opts.Transformer, klog.Background())
	return f
}

// PopBatch is Pop for up to 1,000 deltas. A batch does not reach beyond the
// initial list, and holds no key twice.
func (f *RealFIFO) PopBatch(process ProcessBatchFunc) error {
	return f.popBatch(process, func(single any, initial bool) error { return process(single.(Deltas), initial) })
}

// HandleDeltas stores a Deltas and tells the handlers. Tests reach it by type assertion.
func (s *sharedIndexInformer) HandleDeltas(obj any, isInInitialList bool) error {
	deltas, ok := obj.(Deltas)
	if !ok {
		return errors.New("object given as Process argument is not Deltas")
	}
	consumer := deltaConsumer{store: s.store, handler: s}
	return consumer.each(deltas, isInInitialList)
}

// HandleBatchDeltas is HandleDeltas for the deltas of several objects.
func (s *sharedIndexInformer) HandleBatchDeltas(deltas []Delta, isInInitialList bool) error {
	consumer := deltaConsumer{store: s.store, handler: s}
	return consumer.together(deltas, isInInitialList)
}
