package bench

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// TestMain says which implementation was linked, for the compare command to
// check. Only in a swapped build is Reflector declared in a package of its own.
func TestMain(m *testing.M) {
	fmt.Println("# measuring", reflect.TypeFor[cache.Reflector]().PkgPath())
	fmt.Printf("go: %s\ncores: %d\n", runtime.Version(), runtime.GOMAXPROCS(0))
	os.Exit(m.Run())
}

// scaled returns n, or a tenth of it under -short.
func scaled(n int) int { return sized(n, n/10) }

func sized(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// sizes runs a sub-benchmark, named like "handlers=100", for each size.
func sizes(b *testing.B, name string, run func(b *testing.B, n int), ns ...int) {
	for _, n := range ns {
		b.Run(fmt.Sprint(name, "=", n), func(b *testing.B) { run(b, n) })
	}
}

func check(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}

func wantCount(b *testing.B, what string, got, want int) {
	if got != want {
		b.Helper()
		b.Fatalf("got %d %s, want %d", got, what, want)
	}
}

func byNamespace() cache.Indexers {
	return cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
}

func newInformer(source cache.ListerWatcher) cache.SharedIndexInformer {
	return cache.NewSharedIndexInformer(source, &corev1.ConfigMap{}, 0, byNamespace())
}

// start runs an informer until the returned function has been called and has returned.
func start(b *testing.B, informer interface{ RunWithContext(context.Context) }) (stop func()) {
	ctx, cancel := context.WithCancel(b.Context())
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

func await(b *testing.B, what string, done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(load.Patience):
		b.Fatalf("waited %v for %s", load.Patience, what)
	}
}

func awaitSync(b *testing.B, subject interface{ HasSyncedChecker() cache.DoneChecker }) {
	await(b, "a sync", subject.HasSyncedChecker().Done())
}

func register(b *testing.B, informer cache.SharedInformer, audience *load.Audience) {
	for i := range audience.Handlers {
		_, err := informer.AddEventHandler(&audience.Handlers[i])
		check(b, err)
	}
}

// deliver calls cause, waits until each handler has had n more callbacks, and
// returns the time of the last.
func deliver(b *testing.B, audience *load.Audience, n int, cause func()) time.Time {
	audience.Expect(n)
	cause()
	at, err := audience.Wait()
	check(b, err)
	return at
}

// syncAudience starts an informer and returns once its audience has seen n
// objects. The returned function stops it and checks what was delivered.
func syncAudience(b *testing.B, informer cache.SharedInformer, audience *load.Audience, n int) (finish func()) {
	register(b, informer, audience)
	var stop func()
	deliver(b, audience, n, func() { stop = start(b, informer) })
	awaitSync(b, informer)
	return func() {
		stop()
		check(b, audience.Verify())
	}
}

// listed returns a source that lists n small objects.
func listed(n int) *load.Source { return load.NewSource(load.Whole(load.List(n, 1))) }

// burst measures the delivery of events that follow each other with no pause.
// The sender's cost is included.
func burst(b *testing.B, meter *measure.Meter, feed load.Feed, audience *load.Audience, events []watch.Event) {
	meter.Span(len(events), func() {
		deliver(b, audience, len(events), func() { feed.Send(events...) })
	})
}
