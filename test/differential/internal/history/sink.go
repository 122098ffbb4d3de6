package history

import (
	"errors"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
)

// sink is the store of a bare reflector. It records each call, and fails on poison.
type sink struct {
	replay     *replay
	streamed   atomic.Bool // the next Replace comes from a stream, in map order
	failResync atomic.Bool
}

func (s *sink) Add(obj any) error    { return s.write("Add", obj) }
func (s *sink) Update(obj any) error { return s.write("Update", obj) }
func (s *sink) Delete(obj any) error { return s.write("Delete", obj) }

func (s *sink) write(method string, obj any) error {
	obj, err := s.admit(obj)
	s.replay.note("store." + method + " " + describe(obj))
	return err
}

// admit applies the transform, as a TransformingStore does to whatever it is given.
func (s *sink) admit(obj any) (any, error) {
	switch {
	case obj.(*corev1.ConfigMap).Data["v"] == poison:
		return obj, errPoison
	case s.replay.setup.Transform:
		return transform(obj)
	default:
		return obj, nil
	}
}

func (s *sink) Replace(objects []any, version string) error {
	var failure error
	for i := range objects {
		var err error
		// Failing after a stream leads into TestDiffersWatcherStoppedAfterFailedReplace.
		if objects[i], err = s.admit(objects[i]); err != nil && !s.streamed.Load() {
			failure = err
		}
	}
	s.replay.note("store.Replace " + describeAll(objects, s.streamed.Load() || s.replay.setup.paged()) + " at " + version)
	return failure
}

func (s *sink) Resync() error {
	s.replay.note("store.Resync at " + s.replay.now().String())
	if s.failResync.Swap(false) {
		s.replay.resyncFailedAt.Store(int64(s.replay.now()))
		return errors.New("resync failed")
	}
	return nil
}

// versionedSink adds the optional methods by which a store follows the resourceVersion.
type versionedSink struct{ *sink }

func (s versionedSink) Bookmark(version string) error {
	s.replay.note("store.Bookmark " + version)
	if revisionOf(version)%4 == 0 {
		return errors.New("bookmark failed")
	}
	return nil
}

func (s versionedSink) UpdateResourceVersion(version string) {
	s.replay.note("store.UpdateResourceVersion " + version)
}
