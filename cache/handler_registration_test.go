package cache_test

import (
	"runtime"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"example.com/reinform/cache"
)

// waitingToSubscribe counts the goroutines that wait for a lock while adding a
// handler, and those of them that wait for the store's writer.
func waitingToSubscribe() (all, forWriter int) {
	dump := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
		if strings.Contains(stack, "[sync.Mutex.Lock") && strings.Contains(stack, ").subscribe(") {
			if all++; strings.Contains(stack, "table.(*Table).Lock") {
				forWriter++
			}
		}
	}
	return all, forWriter
}

// A mutex serves its waiters in turn, so each event would wait for all of them.
func TestOnlyOneNewHandlerQueuesAheadOfAnEvent(t *testing.T) {
	const handlers = 20
	writing, release := make(chan struct{}), make(chan struct{})
	informer := cache.NewSharedIndexInformer(&cache.ListWatch{}, &corev1.ConfigMap{}, 0, cache.Indexers{"slow": func(any) ([]string, error) {
		close(writing)
		<-release
		return nil, nil
	}})
	var running sync.WaitGroup
	defer running.Wait()
	defer close(release)
	running.Go(func() { check(informer.GetStore().Add(named("a", "", "1"))) })
	<-writing
	for range handlers {
		running.Go(func() {
			registration, err := informer.AddEventHandler(new(recorder))
			check(err)
			check(informer.RemoveEventHandler(registration))
		})
	}
	all, forWriter := 0, 0
	for all < handlers {
		runtime.Gosched()
		all, forWriter = waitingToSubscribe()
	}
	if forWriter != 1 {
		t.Errorf("%d new handlers wait for the store's writer", forWriter)
	}
}
