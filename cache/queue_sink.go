package cache

import (
	"sync/atomic"

	"example.com/reinform/internal/table"
	"example.com/reinform/reflector"
)

// deltaQueue is a RealFIFO or a DeltaFIFO.
type deltaQueue interface {
	Queue
	Transformer() TransformFunc
	keyOf(obj any) (string, error)
	knownObject(key string) (any, bool)
	deleteTransformed(obj any) error
	replaceTransformed(objs []any, resourceVersion string) error
}

// queueSink feeds a queue of this package.
type queueSink struct {
	storeSink
	queue  deltaQueue
	atomic bool // the queue takes a list or a resync as one delta

	// consumer is the store that the queue is popped into. It is known only in
	// an unshared informer, which also clears resyncQueued.
	consumer     *cache
	resyncQueued atomic.Bool
}

func (s *queueSink) Resync() error {
	if s.atomic && s.consumer != nil && s.resyncQueued.Swap(true) {
		return nil
	}
	return s.queue.Resync()
}

// Delete queues the last known object if the transform fails, and returns that failure.
func (s *queueSink) Delete(obj any) error {
	if s.queue.Transformer() == nil {
		return s.queue.Delete(obj)
	}
	version := versionOf(obj)
	key, keyErr := s.queue.keyOf(obj)
	failure := s.queue.Delete(obj)
	if failure == nil || keyErr != nil {
		return failure
	}
	last, known := s.queue.knownObject(key)
	if !known && s.consumer != nil {
		if last, known = s.consumer.objects.Get(key); !known {
			return failure
		}
	}
	if !known || s.queue.deleteTransformed(last) != nil {
		_ = s.queue.deleteTransformed(DeletedFinalStateUnknown{Key: key, Obj: last}) // a tombstone always has a key
	}
	// The old object would take the consumer's version back.
	_ = s.Bookmark(version.Value)
	return failure
}

func (s *queueSink) NewList(streamed bool) reflector.List {
	transform, errorPrefix := s.queue.Transformer(), transformErrorPrefix(streamed, s.atomic)
	// A queue that takes a list object by object keys each before its transform.
	keepsKeys := !s.atomic && transform != nil
	admit := func(obj any) (key string, _ any, err error) {
		if streamed || keepsKeys {
			if key, err = keyOrKeyError(s.queue.keyOf, obj); err != nil {
				return "", nil, err
			}
		}
		if obj, err = transformed(transform, obj, errorPrefix); err == nil {
			obj, err = s.reuse(obj)
		}
		return key, obj, err
	}
	if streamed {
		return &stagedList{
			rows: new(table.Rows), streamed: true, admit: admit, keyOfRemoved: s.queue.keyOf,
			commit: func(l *stagedList, version string) error {
				items := l.Items()
				for i := 0; keepsKeys && i < len(items); i++ {
					key, obj := l.at(i)
					items[i] = keyedObject{key, obj}
				}
				return s.queue.replaceTransformed(items, version)
			},
		}
	}
	return &plainList{items: []any{}, commit: s.queue.replaceTransformed, prepare: func(obj any) (any, error) {
		key, obj, err := admit(obj)
		if keepsKeys {
			obj = keyedObject{key, obj}
		}
		return obj, err
	}}
}

// reuse exchanges a transformed object for the consumer's, if that is equal.
func (s *queueSink) reuse(obj any) (any, error) {
	if s.consumer == nil {
		return obj, nil
	}
	cached, exists, err := s.consumer.Get(obj)
	if err != nil {
		return nil, reflector.Skip(err)
	}
	if exists && unchanged(cached, obj) {
		return cached, nil
	}
	return obj, nil
}
