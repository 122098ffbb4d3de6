package cache

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestShrinkingRingMatchesASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var ring shrinkingRing[int]
	var want []int
	for round := range 200 {
		for range random.IntN(1500) {
			want = append(want, 1+random.IntN(1000))
			ring.push(want[len(want)-1])
		}
		for range random.IntN(len(want) + 1) {
			if got := ring.pop(); got != want[0] {
				t.Fatalf("round %d: popped %d, want %d", round, got, want[0])
			}
			want = want[1:]
		}
		if !slices.Equal(slices.Collect(ring.all()), want) {
			t.Fatalf("round %d: the contents differ", round)
		}
		if room := len(ring.slots); room > max(keptRoom/2, 4*len(want)) {
			t.Fatalf("round %d: %d slots for %d elements", round, room, len(want))
		}
		if inUse := len(slices.DeleteFunc(slices.Clone(ring.slots), func(v int) bool { return v == 0 })); inUse != len(want) {
			t.Fatalf("round %d: %d slots still hold a popped element", round, inUse-len(want))
		}
	}
}
