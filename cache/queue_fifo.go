package cache

import "example.com/reinform/internal/shrink"

// FIFO is a [Queue] of objects, in which a key waits with only its latest object.
// Keys are popped in the order in which they began to wait, so an object that
// changes many times meanwhile is processed once. One that is deleted while it
// waits is never popped, and nothing is resynced. To see every change, use
// [RealFIFO] or [DeltaFIFO].
type FIFO struct {
	queueBase
	keyFunc KeyFunc

	objects shrink.Map[string, any]
	// turns has every key of objects. A deleted key keeps its turn, which it
	// uses if it is added again in time.
	turns shrinkingRing[string]
}

var _ Queue = (*FIFO)(nil)

// NewFIFO returns an empty FIFO that identifies objects by keyFunc.
func NewFIFO(keyFunc KeyFunc) *FIFO {
	f := &FIFO{keyFunc: keyFunc}
	f.objects.Keep = keptRoom
	f.init("FIFO")
	return f
}

// Add queues obj, or puts it in the place of the object that waits under its key.
func (f *FIFO) Add(obj any) error {
	return f.write(obj, func(key string) {
		if f.objects.Set(key, obj) {
			f.turns.push(key)
			f.changed.Broadcast()
		}
	})
}

// Update does what Add does.
func (f *FIFO) Update(obj any) error { return f.Add(obj) }

// Delete drops the object that waits under obj's key, if there is one.
func (f *FIFO) Delete(obj any) error {
	return f.write(obj, func(key string) { f.objects.Take(key) })
}

func (f *FIFO) write(obj any, change func(key string)) error {
	key, err := keyOrKeyError(f.keyFunc, obj)
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.begin(0)
		change(key)
	}
	return err
}

// Replace drops what waits and queues list. If a key fails, nothing changes.
func (f *FIFO) Replace(list []any, resourceVersion string) error {
	objects := shrink.Map[string, any]{Entries: make(map[string]any, len(list)), Keep: keptRoom}
	var turns shrinkingRing[string]
	for _, obj := range list {
		key, err := keyOrKeyError(f.keyFunc, obj)
		if err != nil {
			return err
		}
		if objects.Set(key, obj) {
			turns.push(key)
		}
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.objects, f.turns = objects, turns
	f.begin(turns.len())
	f.changed.Broadcast()
	return nil
}

// Resync does nothing, since every object in a FIFO is already queued.
func (f *FIFO) Resync() error { return nil }

// Pop waits for an object, removes it, and calls process with it under the
// queue's lock. It returns the object and process's error.
func (f *FIFO) Pop(process PopProcessFunc) (any, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.processed(0)
	for f.await(f.turnsLeft) {
		f.initialLeft = max(0, f.initialLeft-1)
		if obj, ok := f.objects.Take(f.turns.pop()); ok {
			return obj, process(obj, !f.HasSynced())
		}
	}
	return nil, ErrFIFOClosed
}

// turnsLeft is asked before each wait. A consumer that has to wait has seen all
// it ever will of the initial list: the rest was deleted or replaced.
func (f *FIFO) turnsLeft() int {
	if f.turns.len() == 0 && !f.IsClosed() {
		f.processed(f.initialLeft)
	}
	return f.turns.len()
}
