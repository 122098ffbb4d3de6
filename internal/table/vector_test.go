package table

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The vector grows over several directories and shrinks to nothing, while views
// frozen on the way must stay as they were.
func TestVectorMatchesASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var v vector[int]
	var want []int
	frozen := map[*view[int]][]int{}
	step := func(n int, grow bool) {
		switch i := random.IntN(len(want) + 1); {
		case i < len(want) && random.IntN(4) == 0:
			*v.ref(uint32(i)) = n
			want[i] = n
		case grow == (random.IntN(8) > 0):
			v.push(n)
			want = append(want, n)
		case i < len(want):
			if got := v.pop(); got != want[len(want)-1] {
				t.Fatalf("step %d: popped %d", n, got)
			}
			want = want[:len(want)-1]
		}
		if n%997 == 0 {
			view := v.freeze()
			frozen[&view] = slices.Clone(want)
		}
	}
	n := 0
	for ; len(want) < 5*dirLen*pageLen/2; n++ {
		step(n, true)
	}
	for ; len(want) > 0; n++ {
		step(n, false)
	}
	if v.n != 0 || len(v.dirs) != 0 {
		t.Errorf("an emptied vector has %d items in %d directories", v.n, len(v.dirs))
	}
	for view, then := range frozen {
		var got []int
		for _, run := range view.runs {
			got = append(got, run...)
		}
		if !slices.Equal(got, then) {
			t.Fatalf("a view of %d items has changed", len(then))
		}
	}
}
