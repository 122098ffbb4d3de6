package cache

import "k8s.io/klog/v2"

// deltaSource is what DeltaFIFO and RealFIFO need to turn calls into deltas. It
// does not change after construction.
type deltaSource struct {
	keyFunc   KeyFunc
	known     KeyListerGetter // may be nil
	transform TransformFunc   // may be nil
	logger    klog.Logger
}

func newDeltaSource(keyFunc KeyFunc, known KeyListerGetter, transform TransformFunc, logger klog.Logger) deltaSource {
	if keyFunc == nil {
		keyFunc = MetaNamespaceKeyFunc
	}
	return deltaSource{keyFunc, known, transform, logger}
}

// Transformer returns the queue's transform, or nil, for [TransformingStore].
func (s *deltaSource) Transformer() TransformFunc { return s.transform }

// A transformedObject brings a queue an object that has been through its transform,
// with the key that it had before. The key function may not understand it any more.
type transformedObject struct {
	key string
	obj any
}

// keyOfLive returns the key of an object or a tombstone.
func (s *deltaSource) keyOfLive(obj any) (string, error) {
	switch known := obj.(type) {
	case DeletedFinalStateUnknown:
		return known.Key, nil
	case transformedObject:
		return known.key, nil
	}
	return s.keyFunc(obj)
}

// lookUpKnown returns the consumer's object for key.
func (s *deltaSource) lookUpKnown(key string) (any, bool) {
	if s.known != nil {
		if obj, exists, err := s.known.GetByKey(key); exists && err == nil {
			return obj, true
		}
	}
	return nil, false
}

// newestIfDeltas returns the object that a Deltas ends with, and anything else as it is.
func newestIfDeltas(obj any) (any, error) {
	deltas, ok := obj.(Deltas)
	if !ok {
		return obj, nil
	}
	if newest := deltas.Newest(); newest != nil {
		return newest.Object, nil
	}
	return nil, KeyError{Obj: obj, Err: ErrZeroLengthDeltasObject}
}

// transformed applies the transform, unless that has been done.
func (s *deltaSource) transformed(obj any) (any, error) {
	if done, ok := obj.(transformedObject); ok {
		return done.obj, nil
	}
	if s.transform == nil {
		return obj, nil
	}
	return s.transform(obj)
}

// transformedUnlessTombstone leaves a tombstone alone: what it holds has been transformed before.
func (s *deltaSource) transformedUnlessTombstone(obj any) (any, error) {
	if _, isTombstone := obj.(DeletedFinalStateUnknown); isTombstone {
		return obj, nil
	}
	return s.transformed(obj)
}

// contentOfTombstone returns what a tombstone holds, and anything else as it is.
func contentOfTombstone(obj any) any {
	if tombstone, ok := obj.(DeletedFinalStateUnknown); ok {
		return tombstone.Obj
	}
	return obj
}
