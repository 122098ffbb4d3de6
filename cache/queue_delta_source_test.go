package cache

import (
	"errors"
	"reflect"
	"testing"
)

// keyByInitial makes "a1" and "a2" two states of the object "a".
func keyByInitial(obj any) (string, error) { return obj.(string)[:1], nil }

// newAtomicQueue is nil in a release that has no atomic events.
var newAtomicQueue func(TransformFunc) deltaQueue

func eachDeltaQueue(t *testing.T, transform TransformFunc, test func(t *testing.T, q deltaQueue, known Store)) {
	t.Run("DeltaFIFO", func(t *testing.T) {
		known := NewStore(keyByInitial)
		test(t, NewDeltaFIFOWithOptions(DeltaFIFOOptions{KeyFunction: keyByInitial, KnownObjects: known, Transformer: transform}), known)
	})
	t.Run("RealFIFO", func(t *testing.T) {
		known := NewStore(keyByInitial)
		test(t, NewRealFIFO(keyByInitial, known, transform), known)
	})
	if newAtomicQueue != nil {
		t.Run("atomic RealFIFO", func(t *testing.T) { test(t, newAtomicQueue(transform), nil) })
	}
}

func TestQueuesTakeTransformedObjectsAsTheyAre(t *testing.T) {
	refuse := func(any) (any, error) { return nil, errors.New("transformed again") }
	eachDeltaQueue(t, refuse, func(t *testing.T, q deltaQueue, _ Store) {
		if err := errors.Join(q.Replace([]any{transformedObject{"a", "a1"}}, "1"), q.Delete(transformedObject{"a", "a2"})); err != nil {
			t.Fatal(err)
		}
		q.Close()
		var got Deltas
		for err := error(nil); err == nil; {
			_, err = q.Pop(func(obj any, _ bool) error {
				got = append(got, obj.(Deltas)...)
				return nil
			})
		}
		if len(got) != 2 || !reflect.DeepEqual(got[1], Delta{Deleted, "a2"}) || !q.HasSynced() {
			t.Errorf("popped %v, synced=%v; want the list, then the deletion", got, q.HasSynced())
		}
	})
}

func TestQueuesKnowTheLatestObject(t *testing.T) {
	eachDeltaQueue(t, nil, func(t *testing.T, q deltaQueue, known Store) {
		after := func(err error, key string, want any) {
			t.Helper()
			if got, ok := q.knownObject(key); err != nil || got != want || ok != (want != nil) {
				t.Errorf("after a write with error %v, %q is %v, %v; want %v", err, key, got, ok, want)
			}
		}
		after(nil, "a", nil)
		if known != nil {
			after(known.Add("a0"), "a", "a0")
		}
		after(q.Replace([]any{"a1", "b1"}, "1"), "a", "a1")
		after(q.Update("a2"), "a", "a2")
		after(q.Resync(), "b", "b1")
		after(q.Delete(DeletedFinalStateUnknown{"b", "b2"}), "b", "b2")
		after(nil, "c", nil)
	})
}
