package main

import (
	"context"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/demo/report"
)

// meter measures a run, in the same way for both builds.
type meter struct {
	controllers  atomic.Int64
	stoppedCalls atomic.Int64
	peakHeap     atomic.Uint64

	mu           sync.Mutex // guards the rest
	lists        int64
	largestReply int64
	streamed     bool
}

// callCounter returns a function for one handler to call as each callback
// begins. The first callback to find ctx ended may have been under way already.
func (m *meter) callCounter(ctx context.Context) func() {
	late := 0
	return func() {
		if ctx.Err() != nil {
			if late++; late > 1 {
				m.stoppedCalls.Add(1)
			}
		}
	}
}

func (m *meter) sampleHeap(ctx context.Context) {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	wait.UntilWithContext(ctx, func(context.Context) {
		metrics.Read(sample)
		m.peakHeap.Store(max(m.peakHeap.Load(), sample[0].Value.Uint64()))
	}, 2*time.Millisecond)
}

// listWatch passes requests through unchanged and counts the objects in each reply.
func (m *meter) listWatch(client dynamic.ResourceInterface) cache.ListerWatcher {
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (apiruntime.Object, error) {
			list, err := client.List(ctx, options)
			if err != nil {
				return nil, err
			}
			m.reply(int64(len(list.Items)), list.GetContinue() == "", false)
			return list, nil
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			watcher, err := client.Watch(ctx, options)
			if err != nil {
				return nil, err
			}
			events := make(chan watch.Event)
			proxy := watch.NewProxyWatcher(events)
			go m.forward(watcher, events, proxy.StopChan())
			return proxy, nil
		},
	}
}

// forward passes on a watch's events and counts the initial ones, if it has any.
// watch.Filter would do, but can leave its goroutine behind after Stop.
func (m *meter) forward(from watch.Interface, to chan<- watch.Event, stopped <-chan struct{}) {
	defer close(to)
	go func() {
		<-stopped
		from.Stop()
	}()
	var objects int64
	for event := range from.ResultChan() {
		if event.Type == watch.Added {
			objects++
		} else if object, ok := event.Object.(metav1.Object); ok && object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true" {
			m.reply(objects, true, true)
		}
		select {
		case to <- event:
		case <-stopped:
			return
		}
	}
}

func (m *meter) reply(objects int64, endsList, streamed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.largestReply = max(m.largestReply, objects)
	m.streamed = m.streamed || streamed
	if endsList {
		m.lists++
	}
}

// settle waits until goroutines and calls to stopped handlers hold still.
func (m *meter) settle(ctx context.Context) error {
	goroutines, calls := -1, int64(-1)
	return wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(context.Context) (bool, error) {
		goroutinesBefore, callsBefore := goroutines, calls
		goroutines, calls = runtime.NumGoroutine(), m.stoppedCalls.Load()
		return goroutines == goroutinesBefore && calls == callsBefore, nil
	})
}

func (m *meter) report(store cache.Store, goroutinesLeft int) report.Controller {
	m.mu.Lock()
	defer m.mu.Unlock()
	return report.Controller{
		Controllers:    m.controllers.Load(),
		GoroutinesLeft: goroutinesLeft,
		StoppedCalls:   m.stoppedCalls.Load(),
		Lists:          m.lists,
		LargestReply:   m.largestReply,
		Streamed:       m.streamed,
		PeakHeap:       m.peakHeap.Load(),
		Cached:         report.Versions(store),
	}
}
