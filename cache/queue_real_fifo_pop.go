package cache

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/trace"

	"example.com/reinform/internal/compat"
)

const (
	largestBatch = 1000
	// With this many deltas waiting, processing keeps the lock, which holds producers back.
	backPressureDepth = 2 * largestBatch
)

// Pop waits for a delta, removes it, and calls process with a [Deltas] that holds
// it alone. It returns the same and process's error. process runs under the
// queue's lock unless UnlockWhileProcessing is set.
func (f *RealFIFO) Pop(process PopProcessFunc) (any, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.await(f.deltas.len) {
		return nil, ErrFIFOClosed
	}
	delta := f.deltas.pop()
	if f.deltas.len() > tracedQueueDepth {
		defer f.startTrace("RealFIFO Pop Process", delta).LogIfLong(slowPop)
	}
	given := Deltas{delta}
	err := f.process(given, func(initial bool) error { return process(given, initial) })
	return Deltas{delta}, err
}

func (f *RealFIFO) popBatch(processBatch ProcessBatchFunc, processSingle PopProcessFunc) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.await(f.deltas.len) {
		return ErrFIFOClosed
	}
	batch := make([]Delta, f.nextBatchSize())
	for i := range batch {
		batch[i] = f.deltas.pop()
	}
	if f.deltas.len() > tracedQueueDepth {
		t := f.startTrace("RealFIFO PopBatch Process", batch[0], trace.Field{Key: "BatchSize", Value: len(batch)})
		defer t.LogIfLong(min(time.Duration(len(batch))*slowPop, time.Second))
	}
	return f.process(batch, func(initial bool) error {
		if len(batch) > 1 {
			return processBatch(batch, initial)
		}
		return processSingle(Deltas(batch), initial)
	})
}

func (f *RealFIFO) nextBatchSize() int {
	limit := min(f.deltas.len(), largestBatch)
	if f.initialLeft > 0 {
		limit = min(limit, f.initialLeft)
	}
	if limit == 1 {
		return 1
	}
	keys := sets.Set[string]{}
	for n := range limit {
		delta := f.deltas.at(n)
		if !delta.Type.aboutOneObject() {
			return max(n, 1)
		}
		if compat.BatchesRepeatKeys {
			continue
		}
		switch key, err := f.keyOfLive(delta.Object); {
		case err != nil:
			return n + 1
		case keys.Has(key):
			return n
		default:
			keys.Insert(key)
		}
	}
	return limit
}

// process runs the consumer's function for deltas that have just been popped.
// The lock is held before and after, even if the function panics.
func (f *RealFIFO) process(popped []Delta, consume func(isInInitialList bool) error) error {
	initial := !f.HasSynced()
	// Decided now: an initial list that arrives meanwhile does not include these.
	if f.initialLeft > 0 {
		defer f.processed(len(popped))
	}
	f.metrics.depth.Set(float64(f.deltas.len()))
	if f.unlocks && f.deltas.len() < backPressureDepth {
		f.inHand = popped
		f.mu.Unlock()
		defer func() {
			f.mu.Lock()
			f.inHand = nil
		}()
	}
	if !f.metrics.enabled {
		return consume(initial)
	}
	start := time.Now()
	err := consume(initial)
	f.metrics.latency.Observe(time.Since(start).Seconds())
	return err
}

func (f *RealFIFO) startTrace(name string, first Delta, extra ...trace.Field) *trace.Trace {
	var key string
	if first.Type.aboutOneObject() {
		key, _ = f.keyOfLive(first.Object)
	}
	return trace.New(name, slices.Concat(popTraceFields(key, f.deltas.len()), extra, f.traceLabels)...)
}
