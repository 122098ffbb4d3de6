package bench

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// filledStore is an indexer of 200,000 objects, 200 in each namespace.
type filledStore struct {
	cache.Indexer
	objects []any // shuffled, so that the order of access favours no layout
}

func newFilledStore(b *testing.B) filledStore {
	s := filledStore{cache.NewIndexer(cache.MetaNamespaceKeyFunc, byNamespace()), load.ConfigMaps(scaled(200_000), 1)}
	check(b, s.Replace(s.objects, "1"))
	s.objects = shuffled(s.objects, 1)
	return s
}

func shuffled(objects []any, seed uint64) []any {
	order := make([]any, len(objects))
	for i, j := range rand.New(rand.NewPCG(seed, 0)).Perm(len(objects)) {
		order[i] = objects[j]
	}
	return order
}

func (s filledStore) keys(b *testing.B) []string {
	keys := make([]string, len(s.objects))
	for i, object := range s.objects {
		var err error
		keys[i], err = cache.MetaNamespaceKeyFunc(object)
		check(b, err)
	}
	return keys
}

func (s filledStore) get(b *testing.B, key string) {
	if _, found, err := s.GetByKey(key); !found || err != nil {
		b.Fatalf("GetByKey(%q): found %v, error %v", key, found, err)
	}
}

// rounds measures op(0) to op(n-1) again and again.
func rounds(b *testing.B, n int, op func(i int)) {
	runtime.GC()
	var meter measure.Meter
	for b.Loop() {
		span(&meter, n, op)
	}
	meter.Report(b)
}

func span(meter *measure.Meter, n int, op func(i int)) {
	meter.Span(n, func() {
		for i := range n {
			op(i)
		}
	})
}

func BenchmarkStoreGetByKey(b *testing.B) {
	s := newFilledStore(b)
	keys := s.keys(b)
	rounds(b, len(keys), func(i int) { s.get(b, keys[i]) })
}

func BenchmarkStoreUpdate(b *testing.B) {
	s := newFilledStore(b)
	newer := shuffled(load.ConfigMaps(len(s.objects), 2), 2)
	rounds(b, len(newer), func(i int) { check(b, s.Update(newer[i])) })
	for _, object := range newer {
		if got, _, err := s.Get(object); got != object {
			b.Fatalf("an update was lost: got %v, error %v", got, err)
		}
	}
}

// A round fills an empty store and empties it again, in another order.
func BenchmarkStoreAddDelete(b *testing.B) {
	objects := shuffled(load.ConfigMaps(scaled(200_000), 1), 1)
	doomed := shuffled(objects, 2)
	var adding, deleting measure.Meter
	for b.Loop() {
		store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, byNamespace())
		runtime.GC()
		span(&adding, len(objects), func(i int) { check(b, store.Add(objects[i])) })
		wantCount(b, "objects", len(store.List()), len(objects))
		runtime.GC()
		span(&deleting, len(doomed), func(i int) { check(b, store.Delete(doomed[i])) })
		wantCount(b, "objects", len(store.List()), 0)
	}
	adding.Report(b)
	b.ReportMetric(deleting.CPU(), "delete-cpu-ns")
}

func BenchmarkStoreReplace(b *testing.B) {
	s := newFilledStore(b)
	newer := load.ConfigMaps(len(s.objects), 2)
	rounds(b, 1, func(int) { check(b, s.Replace(newer, "2")) })
	wantCount(b, "objects", len(s.List()), len(newer))
}

func BenchmarkStoreList(b *testing.B) {
	s := newFilledStore(b)
	rounds(b, 20, func(int) { wantCount(b, "objects", len(s.List()), len(s.objects)) })
}

func BenchmarkStoreListKeys(b *testing.B) {
	s := newFilledStore(b)
	rounds(b, 20, func(int) { wantCount(b, "keys", len(s.ListKeys()), len(s.objects)) })
}

// namespaceRounds measures a query that returns the size of namespace i.
func namespaceRounds(b *testing.B, query func(s cache.Indexer, namespace string) (int, error)) {
	s := newFilledStore(b)
	namespaces := make([]string, load.Namespaces)
	for i := range namespaces {
		namespaces[i] = load.Namespace(i)
	}
	rounds(b, load.Namespaces, func(i int) {
		n, err := query(s.Indexer, namespaces[i])
		check(b, err)
		wantCount(b, "results", n, len(s.objects)/load.Namespaces)
	})
}

func count[T any](results []T, err error) (int, error) { return len(results), err }

func BenchmarkStoreByIndex(b *testing.B) {
	namespaceRounds(b, func(s cache.Indexer, namespace string) (int, error) {
		return count(s.ByIndex(cache.NamespaceIndex, namespace))
	})
}

func BenchmarkStoreIndexKeys(b *testing.B) {
	namespaceRounds(b, func(s cache.Indexer, namespace string) (int, error) {
		return count(s.IndexKeys(cache.NamespaceIndex, namespace))
	})
}

func BenchmarkListAllByNamespace(b *testing.B) {
	namespaceRounds(b, func(s cache.Indexer, namespace string) (n int, err error) {
		err = cache.ListAllByNamespace(s, namespace, labels.Everything(), func(any) { n++ })
		return n, err
	})
}

// Each of 10,000 objects has 20 of 200 index values, and the query has all 200.
func BenchmarkStoreIndexOverlapping(b *testing.B) {
	const distinct, each = 200, 20
	values := make([]string, distinct+each)
	for i := range values {
		values[i] = strconv.Itoa(i % distinct)
	}
	objects, query := load.ConfigMaps(10_000, 1), &corev1.ConfigMap{}
	valuesOf := map[any][]string{query: values[:distinct]}
	for i, object := range objects {
		valuesOf[object] = values[i%distinct:][:each]
	}
	store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{
		"tags": func(obj any) ([]string, error) { return valuesOf[obj], nil },
	})
	check(b, store.Replace(objects, "1"))
	rounds(b, 5, func(int) {
		n, err := count(store.Index("tags", query))
		check(b, err)
		wantCount(b, "results", n, len(objects))
	})
}

// One goroutine reads while another fills the store. A pause that the store
// causes comes in every filling and one that the machine causes does not, so the
// figure is the least of three fillings' longest pauses. The collector is off.
func BenchmarkReadPauseWhileGrowing(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	objects := load.ConfigMaps(scaled(300_000), 1)
	key, err := cache.MetaNamespaceKeyFunc(objects[0])
	check(b, err)
	var pauses []time.Duration
	for b.Loop() {
		for range 3 {
			store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, byNamespace())
			check(b, store.Add(objects[0]))
			runtime.GC()
			var longest time.Duration
			stopReading := repeat(b, func() error {
				began := time.Now()
				_, found, err := store.GetByKey(key)
				longest = max(longest, time.Since(began))
				if err == nil && !found {
					err = fmt.Errorf("%s is missing", key)
				}
				return err
			})
			for _, object := range objects[1:] {
				check(b, store.Add(object))
			}
			stopReading()
			pauses = append(pauses, longest)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(slices.Min(pauses)), "longest-ns")
}

// One goroutine lists, one writes and one reads. The last two yield after each
// call, so that on two cores neither waits for the scheduler to preempt the other.
func BenchmarkWhileListLoops(b *testing.B) {
	s := newFilledStore(b)
	keys := s.keys(b)
	runtime.GC()
	defer repeat(b, func() error {
		if n := len(s.List()); n != len(keys) {
			return fmt.Errorf("listed %d of %d objects", n, len(keys))
		}
		return nil
	})()
	began, next := time.Now(), 0
	stopWriting := repeat(b, func() error {
		runtime.Gosched()
		next++
		return s.Update(s.objects[next%len(keys)])
	})
	var reads []time.Duration
	for b.Loop() {
		for end := time.Now().Add(time.Duration(scaled(500)) * time.Millisecond); ; runtime.Gosched() {
			at := time.Now()
			s.get(b, keys[len(keys)-1-len(reads)%len(keys)])
			reads = append(reads, time.Since(at))
			if at.After(end) {
				break
			}
		}
	}
	b.ReportMetric(float64(stopWriting())/time.Since(began).Seconds(), "writes/s")
	reportDelays(b, reads)
}
