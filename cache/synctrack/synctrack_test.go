package synctrack_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"example.com/reinform/cache/synctrack"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestLazyEvaluatesOnceForConcurrentCallers(t *testing.T) {
	var evaluations atomic.Int64
	lazy := synctrack.Lazy[int64]{Evaluate: func() (int64, error) { return evaluations.Add(1), nil }}
	for want := int64(1); want <= 100; want++ {
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				if got, err := lazy.Get(); got != want || err != nil {
					t.Errorf("got %d, %v; want %d", got, err, want)
				}
			})
		}
		callers.Wait()
		lazy.Notify()
	}
}

func TestLazyDropsAValueThatWasOvertaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		values := make(chan string)
		lazy := synctrack.Lazy[string]{Evaluate: func() (string, error) { return <-values, nil }}
		go func() { _, _ = lazy.Get() }()
		synctest.Wait()
		lazy.Notify()
		values <- "stale"
		go func() { values <- "fresh" }()
		if got, _ := lazy.Get(); got != "fresh" {
			t.Errorf("got %q", got)
		}
	})
}
