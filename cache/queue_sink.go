package cache

import (
	"sync/atomic"

	"example.com/reinform/internal/ingest"
	"example.com/reinform/reflector"
)

// sinkFor adapts a store or a queue to a reflector. It goes by the exact type,
// because a type that embeds one of ours may override Replace and must see it called.
func sinkFor(store ReflectorStore) reflector.Sink {
	switch own := store.(type) {
	case *RealFIFO:
		return &queueSink{storeSink: storeSink{own}, queue: own, atomic: own.atomicEvents}
	case *DeltaFIFO:
		return &queueSink{storeSink: storeSink{own}, queue: own}
	}
	return storeSink{store}
}

// A deltaQueue is a RealFIFO or a DeltaFIFO.
type deltaQueue interface {
	Queue
	Transformer() TransformFunc
	keyOf(obj any) (string, error)
	knownObject(key string) (any, bool)
}

// A queueSink lets a reflector feed a queue of this package. It runs the queue's
// transform on each listed object as that arrives, and not again in Replace.
type queueSink struct {
	storeSink
	queue  deltaQueue
	atomic bool // the queue takes a list or a resync as one delta

	// consumer is the store that the queue is popped into. It is known only in
	// an unshared informer, which also clears resyncQueued.
	consumer     *cache
	resyncQueued atomic.Bool
	// tuned and events are set only if an unshared informer's tuning adds steps to
	// the pipeline. Otherwise the queue's own transform is all that an event needs.
	tuned  *tunerState
	events *ingest.Pipeline
	// objects is about how many the consumer will have once it has caught up.
	objects int
}

func (s *queueSink) tune(tuned *tunerState) {
	if tuned.ShareMemory || tuned.SkipUndecodable {
		s.tuned = tuned
		s.events = tuned.extend(&ingest.Pipeline{Transform: s.queue.Transformer(), Key: s.keyOf, KeyFirst: true}, s.consumer.asCache())
	}
}

func (s *queueSink) keyOf(obj any) (string, error) { return keyOrKeyError(s.queue.keyOf, obj) }

func (s *queueSink) Add(obj any) error {
	s.objects++
	return s.write(s.queue.Add, obj)
}

func (s *queueSink) Update(obj any) error { return s.write(s.queue.Update, obj) }

func (s *queueSink) write(enqueue func(any) error, obj any) error {
	if s.events == nil {
		return enqueue(obj)
	}
	item, err := s.events.Prepare(obj)
	if err != nil {
		return err
	}
	return enqueue(transformedObject{item.Key, item.Object})
}

func (s *queueSink) Resync() error {
	if s.atomic && s.consumer != nil && s.resyncQueued.Swap(true) {
		return nil
	}
	return s.queue.Resync()
}

// Delete queues the last known object if obj could not be decoded, or if the
// transform fails. It returns the transform's failure.
func (s *queueSink) Delete(obj any) (failure error) {
	if s.queue.Transformer() == nil && s.tuned == nil {
		return s.queue.Delete(obj)
	}
	version := versionOf(obj)
	key, keyErr := s.queue.keyOf(obj)
	undecodable := false
	if s.tuned != nil {
		undecodable = s.tuned.undecodable(obj) != nil
		s.objects--
		s.tuned.cacheShrank(s.objects)
	}
	if !undecodable {
		failure = s.queue.Delete(obj)
	}
	if (undecodable || failure != nil) && keyErr == nil {
		s.deleteKnown(key, version.Value)
	}
	return failure
}

func (s *queueSink) deleteKnown(key, resourceVersion string) {
	last, known := s.knownObject(key)
	if !known && s.consumer != nil {
		return
	}
	if !known {
		last = DeletedFinalStateUnknown{Key: key}
	}
	_ = s.queue.Delete(transformedObject{key, last}) // it needs no key and no transform
	_ = s.Bookmark(resourceVersion)                  // the old object takes the consumer's back
}

// knownObject returns the latest state of key: queued, or else the consumer's.
func (s *queueSink) knownObject(key string) (any, bool) {
	last, known := s.queue.knownObject(key)
	if !known && s.consumer != nil {
		return s.consumer.objects.Get(key)
	}
	return last, known
}

func (s *queueSink) NewList(streamed bool) reflector.List {
	transform := s.queue.Transformer()
	pipeline := &ingest.Pipeline{Transform: transform.forList(streamed, s.atomic), KeyFirst: true}
	// A queue that takes a list object by object keys each before its transform.
	if streamed || !s.atomic && transform != nil || s.tuned != nil {
		pipeline.Key = s.keyOf
	}
	if s.consumer != nil {
		pipeline.Transform = s.skippingKeyless(pipeline.Transform)
	}
	list := &ingest.List{Pipeline: pipeline, Streamed: streamed}
	if s.tuned != nil {
		s.tuned.extend(pipeline, s.consumer.asCache())
		list.LastGood = s.knownObject
	}
	list.OnCommit = func(resourceVersion string) error {
		if s.objects = list.Len(); s.tuned != nil {
			s.tuned.cacheShrank(s.objects)
		}
		items, i := list.Items(), 0
		for key, obj := range list.All() {
			if transform != nil {
				items[i] = transformedObject{key, obj}
			}
			i++
		}
		return s.queue.Replace(items, resourceVersion)
	}
	return list
}

// skippingKeyless leaves out of a list what the consumer could not store, and
// would lose the whole list for. transform may be nil.
func (s *queueSink) skippingKeyless(transform TransformFunc) TransformFunc {
	return func(obj any) (_ any, err error) {
		if transform != nil {
			if obj, err = transform(obj); err != nil {
				return nil, err
			}
		}
		_, err = s.consumer.keyOrSkip(obj)
		return obj, err
	}
}
