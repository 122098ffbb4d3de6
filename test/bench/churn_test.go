package bench

import (
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/measure"
)

// visitor is a handler that waits to be told of a number of objects.
type visitor struct {
	missing  int
	complete sync.WaitGroup
}

func (v *visitor) OnAdd(any, bool) {
	if v.missing--; v.missing == 0 {
		v.complete.Done()
	}
}
func (*visitor) OnUpdate(_, _ any) {}
func (*visitor) OnDelete(any)      {}

// visit adds a handler, waits until it has seen all objects, and removes it.
// It returns the time spent inside AddEventHandler.
func visit(informer cache.SharedInformer, objects int) (time.Duration, error) {
	handler := &visitor{missing: objects}
	handler.complete.Add(min(objects, 1))
	began := time.Now()
	registration, err := informer.AddEventHandler(handler)
	inside := time.Since(began)
	if err != nil {
		return 0, err
	}
	<-registration.HasSyncedChecker().Done()
	handler.complete.Wait() // On a busy machine, upstream can report a sync too early.
	return inside, informer.RemoveEventHandler(registration)
}

func BenchmarkHandlerChurn(b *testing.B) {
	sizes(b, "objects", func(b *testing.B, objects int) {
		visits := scaled(max(30, 2000-objects))
		objects = scaled(objects)
		informer := newInformer(listed(objects))
		defer start(b, informer)()
		awaitSync(b, informer)
		var meter measure.Meter
		var inside []time.Duration
		for b.Loop() {
			meter.Span(visits, func() {
				for range visits {
					took, err := visit(informer, objects)
					check(b, err)
					inside = append(inside, took)
				}
			})
		}
		meter.Report(b)
		b.ReportMetric(measure.Percentile(inside, 50), "add-p50-ns")
	}, 0, 10_000)
}
