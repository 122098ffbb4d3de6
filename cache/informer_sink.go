package cache

import (
	"context"
	"errors"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/ingest"
	"example.com/reinform/internal/table"
	"example.com/reinform/reflector"
)

// An informerSink applies what a reflector brings straight to a shared
// informer's store and handlers, with no queue between. It lives for one Run.
//
// A panic while the store is written, as from an index function, is handled
// here. If the process survives it, the watch goes on.
type informerSink struct {
	informer  *sharedIndexInformer
	store     *cache
	ctx       context.Context  // for logging
	transform TransformFunc    // may be nil
	pipeline  *ingest.Pipeline // of the last list
	tuned     *tunerState
	queueing  compat.Queueing
	metrics   queueMetrics
	// fromZero is set after an empty list at resourceVersion "0", as fakes give.
	// Every add is then new, although the reflector does not trust their order.
	fromZero bool
}

// errIndexPanicked is the result of a write that did not happen, once its panic has been handled.
var errIndexPanicked = errors.New("an index function panicked")

func (s *sharedIndexInformer) newSink(ctx context.Context, tuned *tunerState) *informerSink {
	sink := &informerSink{informer: s, store: s.store, ctx: ctx, tuned: tuned, transform: s.transform, queueing: compat.InformerQueueing()}
	if sink.queueing.InOrder {
		sink.metrics = s.options.queueMetrics()
	}
	return sink
}

func (s *informerSink) Add(obj any) error {
	if s.fromZero {
		defer s.Reached(versionOf(obj).Value)
	}
	return s.Update(obj)
}

func (s *informerSink) Update(obj any) error {
	item, err := s.pipeline.Prepare(obj)
	if err != nil {
		return err
	}
	version := versionOf(item.Object)
	if item.Action == ingest.Remove {
		item.Object = nil // handlers get the last state that passed the filter
	}
	return s.write(item, version)
}

// Delete goes ahead with the cached object if obj could not be decoded, or if the
// transform fails. It returns the transform's failure.
func (s *informerSink) Delete(obj any) error {
	version := versionOf(obj)
	item, err := s.pipeline.PrepareDelete(obj)
	if err != nil {
		if _, stored := s.store.objects.Get(item.Key); !stored || item.Action != ingest.Remove {
			return err
		}
	} else if item.Action == ingest.Remove && item.Object != nil {
		version = versionOf(item.Object)
	}
	_ = s.write(item, version) // a delete runs no index function
	return err
}

func (s *informerSink) write(item ingest.Item, version table.Version) (err error) {
	if item.Action == ingest.Ignore {
		return s.Bookmark(version.Value)
	}
	err = errIndexPanicked
	defer utilruntime.HandleCrashWithContext(s.ctx)
	if s.metrics.enabled {
		defer s.observe(s.enqueued())
	}
	w := s.store.lock()
	defer w.unlock()
	if item.Action == ingest.Store {
		s.informer.storeObject(&w, item.Key, item.Object)
	} else {
		// A RealFIFO passes on the delete of an unknown object, and a DeltaFIFO does not.
		s.informer.removeObject(&w, item.Key, item.Object, version, s.queueing.InOrder && s.pipeline.Filter == nil)
		s.tuned.cacheShrank(w.contents().Rows().Len())
	}
	return nil
}

func (s *informerSink) Flush() {}

// enqueued and observe publish what a queue would for an item that it passes on at once.
func (s *informerSink) enqueued() time.Time {
	s.metrics.depth.Set(1)
	s.metrics.depth.Set(0)
	return time.Now()
}

func (s *informerSink) observe(began time.Time) {
	s.metrics.latency.Observe(time.Since(began).Seconds())
}

// queuesSomething reports whether a queue would get any item for a resync, or for a list of this length.
func (s *informerSink) queuesSomething(listed int) bool {
	return s.queueing.Atomic || listed > 0 || s.store.len() > 0
}

func (s *informerSink) Bookmark(resourceVersion string) error {
	if s.queueing.Atomic {
		if s.metrics.enabled {
			defer s.observe(s.enqueued())
		}
		s.store.objects.Bookmark(resourceVersion)
	}
	return nil
}

func (s *informerSink) Reached(resourceVersion string) { s.informer.reached.set(resourceVersion) }

func (s *informerSink) Resync() error {
	if s.metrics.enabled && s.queuesSomething(0) {
		defer s.observe(s.enqueued())
	}
	w := s.store.lock()
	defer w.unlock()
	s.watchForMutations(&w)
	s.informer.publishResync(&w)
	return nil
}

func (s *informerSink) watchForMutations(w *storeWriter) {
	if s.informer.detectsMutations() {
		for _, obj := range w.snapshot().All() {
			s.informer.detector.AddObject(obj)
		}
	}
}

func (s *informerSink) NewList(streamed bool) reflector.List {
	options := &s.informer.options
	list := &ingest.List{Streamed: streamed, ForTable: true, Earlier: s.pipeline, Pipeline: s.tuned.extend(&ingest.Pipeline{
		Transform: s.transform.forList(streamed, s.queueing.Atomic),
		Filter:    options.Filter,
		Key:       s.store.keyOrSkip,
		CustomKey: options.KeyFunc != nil,
	}, s.store.asCache())}
	if s.store.len() > 0 {
		list.Refresh, list.LastGood = s.refresh, s.store.objects.Get
	}
	list.OnCommit = func(resourceVersion string) error { return s.commit(list, resourceVersion) }
	return list
}

func (s *informerSink) refresh(key string, listed any) {
	w := s.store.lock()
	defer w.unlock()
	s.informer.refreshObject(&w, key, listed)
}

func (s *informerSink) commit(list *ingest.List, resourceVersion string) (err error) {
	err = errIndexPanicked
	defer utilruntime.HandleCrashWithContext(s.ctx)
	if s.metrics.enabled && s.queuesSomething(list.Len()) {
		defer s.observe(s.enqueued())
	}
	version := exactly(resourceVersion)
	if !s.queueing.Atomic {
		// The objects would have been written one by one.
		version = table.Version{}
		for _, obj := range list.All() {
			version = versionOf(obj)
		}
	}

	informer, initial := s.informer, !s.informer.HasSynced()
	w := s.store.lock()
	defer w.unlock()
	old := w.replace(list.Rows(), version)
	s.pipeline = list.Pipeline
	s.pipeline.Transform = s.transform
	s.tuned.cacheShrank(list.Len())
	s.fromZero = resourceVersion == "0" && list.Len() == 0
	s.watchForMutations(&w)
	informer.publishList(&w, list, old, initial, s.queueing.InOrder, !s.queueing.Atomic)
	informer.reached.set(resourceVersion)
	if initial {
		informer.hasSynced.Store(true)
		close(informer.synced)
		informer.hub.MarkSynced()
	}
	return nil
}
