package bench

import (
	"testing"

	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
)

// One operation is an Add and its Pop, with up to a thousand items waiting.
func BenchmarkQueue(b *testing.B) {
	newest := func(item any) any { return item.(cache.Deltas).Newest().Object }
	b.Run("FIFO", func(b *testing.B) {
		queueRounds(b, cache.NewFIFO(cache.MetaNamespaceKeyFunc), func(item any) any { return item })
	})
	b.Run("DeltaFIFO", func(b *testing.B) {
		queueRounds(b, cache.NewDeltaFIFOWithOptions(cache.DeltaFIFOOptions{}), newest)
	})
	b.Run("RealFIFO", func(b *testing.B) {
		queueRounds(b, cache.NewRealFIFO(cache.MetaNamespaceKeyFunc, cache.NewStore(cache.MetaNamespaceKeyFunc), nil), newest)
	})
}

func queueRounds(b *testing.B, queue cache.Queue, objectOf func(item any) any) {
	defer queue.Close()
	objects := load.ConfigMaps(1000, 1)
	rounds(b, 20*len(objects), func(i int) {
		check(b, queue.Add(objects[i%len(objects)]))
		if (i+1)%len(objects) != 0 {
			return
		}
		for _, want := range objects {
			item, err := queue.Pop(func(any, bool) error { return nil })
			check(b, err)
			if got := objectOf(item); got != want {
				b.Fatalf("popped %v, want %v", got, want)
			}
		}
	})
}
