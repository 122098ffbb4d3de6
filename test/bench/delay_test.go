package bench

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// The delay runs from the send on an unbuffered watch to the last handler's callback.
func BenchmarkLoneEvent(b *testing.B) {
	sizes(b, "handlers", func(b *testing.B, handlers int) {
		const objects = 100
		source, audience := listed(objects), load.NewAudience(handlers)
		defer syncAudience(b, newInformer(source), audience, objects)()
		feed := make(chan watch.Event)
		source.Serve(feed)
		events := load.Updates(objects, 2*objects)
		var delays []time.Duration
		for b.Loop() {
			for _, event := range events {
				time.Sleep(time.Millisecond) // Every goroutine goes back to sleep.
				var sent time.Time
				arrived := deliver(b, audience, 1, func() {
					sent = time.Now()
					feed <- event
				})
				delays = append(delays, arrived.Sub(sent))
			}
		}
		reportDelays(b, delays)
	}, 1, 100)
}

// One handler gets an event every millisecond while others come and go. Events
// are sent without waiting for earlier ones, so a stall counts for all it holds up.
func BenchmarkDelayDuringChurn(b *testing.B) {
	objects := scaled(10_000)
	source, audience := listed(objects), load.NewAudience(1)
	events := load.Updates(scaled(250), scaled(1000))
	sent := make(chan time.Time, len(events))
	var delays []time.Duration
	audience.Handlers[0].Work = func(any) {
		select {
		case at := <-sent:
			delays = append(delays, time.Since(at))
		default: // the initial list
		}
	}
	informer := newInformer(source)
	defer syncAudience(b, informer, audience, objects)()
	feed := make(chan watch.Event, len(events))
	source.Serve(feed)
	defer repeat(b, func() error {
		_, err := visit(informer, objects)
		return err
	})()
	for b.Loop() {
		deliver(b, audience, len(events), func() {
			for _, event := range events {
				time.Sleep(time.Millisecond)
				sent <- time.Now()
				feed <- event
			}
		})
	}
	reportDelays(b, delays)
}

func reportDelays(b *testing.B, delays []time.Duration) {
	b.ReportMetric(0, "ns/op") // A round's own time is mostly pauses.
	b.ReportMetric(measure.Percentile(delays, 50), "p50-ns")
	b.ReportMetric(measure.Percentile(delays, 99), "p99-ns")
}

// repeat calls step in a loop on another goroutine, from before it returns until
// stop is called. Stop returns the number of steps.
func repeat(b *testing.B, step func() error) (stop func() int) {
	started, quit, steps := make(chan struct{}), make(chan struct{}), make(chan int, 1)
	go func() {
		close(started)
		for n := 1; ; n++ {
			if err := step(); err != nil {
				b.Error(err)
				<-quit
			}
			select {
			case <-quit:
				steps <- n
				return
			default:
			}
		}
	}()
	<-started
	return func() int {
		close(quit)
		return <-steps
	}
}
