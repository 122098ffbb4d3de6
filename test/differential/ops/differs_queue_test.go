package ops

import (
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// returnsOrBlocks tells whether call returns. A wait for a mutex cannot be seen on
// fake time, so client-go, which is expected to block, is given a moment of real
// time, and ours as long as a busy machine could need.
func returnsOrBlocks(s *side, call func()) string {
	patience := time.Minute
	if s.isUpstream() {
		patience = 50 * time.Millisecond
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		call()
	}()
	select {
	case <-done:
		return "returns"
	case <-time.After(patience):
		return "blocks"
	}
}

// inProcess pops once, and returns what during returns from inside Pop's function.
func inProcess(s *side, queue any, during func() string) (result string) {
	s.do(queue, "Pop", func(any, bool) error {
		result = during()
		return nil
	})
	return result
}

// eachQueue has a way to make each kind of Queue.
var eachQueue = map[string]func(s *side) any{
	"FIFO":      func(s *side) any { return s.get(nil, "NewFIFO", api["MetaNamespaceKeyFunc"]) },
	"DeltaFIFO": func(s *side) any { return s.get(nil, "NewDeltaFIFO", nil, nil) },
	"RealFIFO":  func(s *side) any { return s.get(nil, "NewRealFIFO", nil, known{}, nil) },
}

// In client-go these questions take the lock that Pop holds, so a handler of an
// unshared informer that asks its controller HasSynced never returns.
func TestDiffersQueueStateFromProcess(t *testing.T) {
	for name, newQueue := range eachQueue {
		for _, method := range []string{"HasSynced", "IsClosed"} {
			t.Run(name+"."+method, func(t *testing.T) {
				differs(t, "blocks", "returns", func(s *side) string {
					queue := newQueue(s)
					s.do(queue, "Add", newThing("a", 1))
					return inProcess(s, queue, func() string {
						return returnsOrBlocks(s, func() { s.do(queue, method) })
					})
				})
			})
		}
	}
}

// client-go's FIFO goes on counting initial objects that will never be popped,
// and whoever waits for it to sync waits until something else is written.
func TestDiffersFIFOSyncsWhenInitialListVanishes(t *testing.T) {
	for method, args := range map[string][]any{"Delete": burst(1), "Replace": {nil, "2"}} {
		differsOnFakeTime(t, fmt.Sprint(!sinceV36 && method == "Delete"), "true", func(s *side) string {
			queue := eachQueue["FIFO"](s)
			defer s.do(queue, "Close")
			s.do(queue, "Replace", burst(1), "1")
			s.do(queue, method, args...)
			go s.do(queue, "Pop", noting("process"))
			synctest.Wait()
			return fmt.Sprint(s.get(queue, "HasSynced"))
		})
	}
}

// When a key fails, client-go keeps the objects before it but wakes nobody.
func TestDiffersHeapBulkAddWakes(t *testing.T) {
	differsOnFakeTime(t, "", "popped(a@1, nil)", func(s *side) string {
		heap := s.get(nil, "NewHeap", api["MetaNamespaceKeyFunc"], noting("less"))
		defer s.do(heap, "Close")
		go func() { s.note("popped", s.do(heap, "Pop")...) }()
		synctest.Wait()
		s.do(heap, "BulkAdd", []any{newThing("a", 1), "no object"})
		synctest.Wait()
		return strings.Join(s.takeNotes(), "")
	})
}

// keptOrFreed tells whether what work leaves behind holds on to much memory.
func keptOrFreed(work func() any) string {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := live()
	defer runtime.KeepAlive(work())
	if live()-before > 64<<10 {
		return "kept"
	}
	return "freed"
}

// client-go's queues stay as large as their largest burst.
func TestDiffersQueuesShrink(t *testing.T) {
	objects := burst(8000)
	containers := maps.Clone(eachQueue)
	containers["Heap"] = func(s *side) any {
		return s.get(nil, "NewHeap", api["MetaNamespaceKeyFunc"], func(any, any) bool { return false })
	}
	for name, newContainer := range containers {
		t.Run(name, func(t *testing.T) {
			differs(t, "kept", "freed", func(s *side) string {
				return keptOrFreed(func() any {
					container := newContainer(s)
					for _, obj := range objects {
						must(container.(interface{ Add(any) error }).Add(obj))
					}
					pop := reflect.ValueOf(container).MethodByName("Pop")
					var args []reflect.Value
					if name != "Heap" {
						args = append(args, s.convert(func(any, bool) error { return nil }, pop.Type().In(0)))
					}
					for range objects[1:] {
						pop.Call(args)
					}
					return container
				})
			})
		})
	}
}

// client-go's Shutdown keeps the source locked, so an informer that lists once
// more is stuck for good and can never be stopped.
func TestDiffersFakeSourceAfterShutdown(t *testing.T) {
	differs(t, "blocks", `returns; List(nil, error "the fake controller source has been shut down")`, func(s *side) string {
		source := s.get(nil, "NewFakeControllerSource")
		s.do(source, "Shutdown")
		outcome := returnsOrBlocks(s, func() { s.note("List", s.do(source, "List", metav1.ListOptions{})...) })
		return strings.Join(append([]string{outcome}, s.takeNotes()...), "; ")
	})
}
