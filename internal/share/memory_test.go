package share

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func liveHeap() int {
	runtime.GC()
	runtime.GC() // the second empties pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// heldBy releases s, and returns how much that freed.
func heldBy(s *Sharer) int {
	before := liveHeap()
	s.Release()
	defer runtime.KeepAlive(s)
	return before - liveHeap()
}

// noise is how far two measurements of one heap may differ.
const noise = 16 << 10

func TestEndlessChurnStaysWithinTheBudget(t *testing.T) {
	const cached = 1000
	unique := func(i int) string { return fmt.Sprint(i, strings.Repeat("-", 50)) }
	for name, churn := range map[string]func(s *Sharer, i int){
		"typed": func(s *Sharer, i int) { s.Share(newPod(unique(i), unique(i)), nil, cached) },
		"unstructured": func(s *Sharer, i int) {
			s.Share(map[string]any{"spec": map[string]any{unique(i): []any{unique(i), int64(i), map[string]any{"a": unique(-i)}}}}, nil, cached)
		},
		"a small part that leads to a large one of the previous version": func(s *Sharer, i int) {
			large := func() []byte { return []byte(strings.Repeat(unique(i), 200)) }
			s.Share(&corev1.Secret{Data: map[string][]byte{"large": large(), "new": nil}}, &corev1.Secret{Data: map[string][]byte{"large": copyExactly(large())}}, cached)
		},
		"a small part that leads to a large one with a lock": func(s *Sharer, i int) {
			s.Share(&struct{ Parts []any }{[]any{&withLock{Labels: map[string]string{"a": strings.Repeat(unique(i), 200)}}}}, nil, cached)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := New()
			for i := range 2 * cached {
				churn(s, i)
			}
			if budget, held := s.budget(cached), heldBy(s); held > budget+noise {
				t.Errorf("the Sharer holds %d bytes, and its budget is %d", held, budget)
			}
		})
	}
}

func copyExactly(data []byte) []byte { return append(make([]byte, 0, len(data)), data...) }

func TestMemoryIsGivenBackAsTheCacheShrinks(t *testing.T) {
	const cached = 1000
	for _, left := range []int{cached, 5, 0} {
		s := New()
		before := liveHeap()
		for i := range cached {
			s.Share(newPod(fmt.Sprint(i), fmt.Sprint(i)), nil, 10*cached)
		}
		for n := cached; n >= left; n-- {
			s.Shrink(10 * n)
		}
		if held := liveHeap() - before; (held > 8*noise) != (left == cached) || left == 0 && held > 2*noise {
			t.Errorf("with %d objects left, the Sharer holds %d bytes", left, held)
		}
		runtime.KeepAlive(s)
	}
}

func TestRecurringPartsOutlastThoseOfOneObject(t *testing.T) {
	const cached = 1200
	s := New()
	share := func(workload string) *corev1.Pod {
		return s.Share(newPod(workload, workload), nil, cached).(*corev1.Pod)
	}
	once, twice := share("once"), share("twice")
	share("twice")
	for i := range cached / 5 {
		share(fmt.Sprint("other-", i))
	}
	if same(share("once").Labels, once.Labels) || !same(share("twice").Labels, twice.Labels) {
		t.Error("only the part that had recurred should be left")
	}
}

func TestHashIndexAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var index hashIndex[int]
	model := map[uint64]int{}
	for round := range 300 {
		for range random.IntN(100) {
			hash := (^uint64(0) - random.Uint64()>>random.IntN(4)) >> 32 << 32 // crowded at the end, where probing wraps
			model[hash] = random.Int()
			*index.put(hash) = model[hash]
		}
		divisor := 1 + random.IntN(4)
		index.retain(func(value *int) bool { return (*value+round)%divisor != 0 })
		for hash, value := range model {
			got := index.get(hash)
			if (value+round)%divisor == 0 {
				delete(model, hash)
			}
			if _, kept := model[hash]; kept != (got != nil) || kept && *got != value {
				t.Fatalf("round %d: %x gives %v, want %d if %v", round, hash, got, value, kept)
			}
		}
		if index.used != len(model) {
			t.Fatalf("round %d: %d values, want %d", round, index.used, len(model))
		}
	}
}
