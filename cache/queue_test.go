package cache_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

	"example.com/reinform/cache"
)

type queuedNumber struct{ producer, n int }

func queuedNumberKey(obj any) (string, error) { return fmt.Sprint(obj), nil }

var kindsOfQueue = map[string]func() cache.Queue{
	"FIFO":      func() cache.Queue { return cache.NewFIFO(queuedNumberKey) },
	"DeltaFIFO": func() cache.Queue { return cache.NewDeltaFIFO(queuedNumberKey, nil) },
	"RealFIFO":  func() cache.Queue { return cache.NewRealFIFO(queuedNumberKey, cache.NewStore(queuedNumberKey), nil) },
}

func eachKindOfQueue(t *testing.T, test func(t *testing.T, q cache.Queue)) {
	for name, newQueue := range kindsOfQueue {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newQueue()) })
		})
	}
}

func TestQueuesDeliverConcurrentWritesInOrder(t *testing.T) {
	const producers, each = 4, 1000
	eachKindOfQueue(t, func(t *testing.T, q cache.Queue) {
		var next [producers]int
		process := func(obj any, _ bool) error {
			if deltas, ok := obj.(cache.Deltas); ok {
				obj = deltas.Newest().Object
			}
			got := obj.(queuedNumber)
			if got.n != next[got.producer] {
				t.Errorf("got %v, want number %d", got, next[got.producer])
			}
			next[got.producer]++
			return nil
		}
		go func() {
			for err := error(nil); err == nil; {
				_, err = q.Pop(process)
			}
		}()
		defer q.Close()
		for producer := range producers {
			go func() {
				for n := range each {
					if err := q.Add(queuedNumber{producer, n}); err != nil {
						t.Error(err)
					}
				}
			}()
		}
		synctest.Wait()
		if next != [producers]int{each, each, each, each} {
			t.Errorf("the consumer sleeps after %v objects", next)
		}
	})
}

func TestQueueCloseWakesEveryConsumer(t *testing.T) {
	eachKindOfQueue(t, func(t *testing.T, q cache.Queue) {
		var consumers sync.WaitGroup
		for range 3 {
			consumers.Go(func() {
				if _, err := q.Pop(nil); !errors.Is(err, cache.ErrFIFOClosed) {
					t.Errorf("Pop failed with %v", err)
				}
			})
		}
		synctest.Wait()
		q.Close()
		consumers.Wait()
		if q.HasSynced() {
			t.Error("a queue that got nothing has synced")
		}
	})
}

func TestQueueSyncsAfterProcessingTheList(t *testing.T) {
	eachKindOfQueue(t, func(t *testing.T, q cache.Queue) {
		if err := q.Replace([]any{queuedNumber{}}, "1"); err != nil {
			t.Fatal(err)
		}
		_, err := q.Pop(func(_ any, isInInitialList bool) error {
			if !isInInitialList || q.HasSynced() {
				return fmt.Errorf("during processing: isInInitialList=%v, HasSynced=%v", isInInitialList, q.HasSynced())
			}
			return nil
		})
		if err != nil || !q.HasSynced() {
			t.Errorf("Pop: %v, HasSynced=%v", err, q.HasSynced())
		}
	})
}
