package table

import (
	"runtime"
	"sync"
	"testing"
)

// With a plain RWMutex, the next write would wait until every one of these readers had run.
func TestReadersWhoWaitedDoNotHoldUpTheNextWrite(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var l readersLock
	var readers sync.WaitGroup
	l.Lock()
	reads := 0
	for range 8 {
		readers.Go(func() {
			l.RLock()
			defer l.RUnlock()
			if reads != 1 {
				t.Error("a reader got past the writer")
			}
		})
	}
	for range 8 {
		runtime.Gosched()
	}
	reads++
	l.Unlock()
	if l.rw.TryLock() {
		l.rw.Unlock()
	} else {
		t.Error("the lock was handed to a reader that is not running")
	}
	readers.Wait()
}
