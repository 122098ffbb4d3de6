//go:build !before_v36

package cache

import "testing"

func init() {
	newAtomicQueue = func(transform TransformFunc) deltaQueue {
		return NewRealFIFOWithOptions(RealFIFOOptions{KeyFunction: keyByInitial, AtomicEvents: true, Transformer: transform})
	}
}

func TestRealFIFOKnowsTheObjectBeingProcessed(t *testing.T) {
	q := NewRealFIFOWithOptions(RealFIFOOptions{KeyFunction: keyByInitial, AtomicEvents: true, UnlockWhileProcessing: true})
	var during any
	addErr := q.Add("a1")
	_, popErr := q.Pop(func(any, bool) error {
		during, _ = q.knownObject("a")
		return nil
	})
	if after, _ := q.knownObject("a"); during != "a1" || after != nil || addErr != nil || popErr != nil {
		t.Errorf("during: %v, after: %v, errors: %v, %v", during, after, addErr, popErr)
	}
}

func TestRealFIFOHoldsProducersBackWhenLong(t *testing.T) {
	for waiting, wantUnlocked := range map[int]bool{1999: true, 2000: false} {
		q := NewRealFIFOWithOptions(RealFIFOOptions{AtomicEvents: true, UnlockWhileProcessing: true})
		for range waiting + 1 {
			_ = q.Resync()
		}
		var unlocked bool
		_, _ = q.Pop(func(any, bool) error {
			if unlocked = q.mu.TryLock(); unlocked {
				q.mu.Unlock()
			}
			return nil
		})
		if unlocked != wantUnlocked {
			t.Errorf("with %d waiting, unlocked=%v", waiting, unlocked)
		}
	}
}
