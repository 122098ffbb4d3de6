package shrink

import (
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestMapKeepsWhatIsLeft(t *testing.T) {
	for keep, room := range map[int32][2]int32{0: {0, 64}, 1024: {65, 1024}} {
		m := Map[int, int]{Keep: keep}
		for i := range 5000 {
			if !m.Set(i, -1) || m.Set(i, i) {
				t.Fatalf("Set is wrong about whether %d is new", i)
			}
		}
		for i := range 5000 {
			if got, ok := m.Take(i); got != i || !ok {
				t.Fatalf("Take(%d) = %d, %v", i, got, ok)
			}
		}
		if _, ok := m.Take(0); ok || m.peak < room[0] || m.peak > room[1] {
			t.Errorf("emptied map that keeps %d: found=%v, sized for %d", keep, ok, m.peak)
		}
	}
}

func TestDropLastGivesMemoryBack(t *testing.T) {
	s := make([]int, 5000)
	for i := range s {
		s[i] = i + 1
	}
	for n := len(s) - 1; n > 0; n-- {
		before := s
		if s = DropLast(s); len(s) != n || s[n-1] != n || cap(s) > max(64, 4*n+3) || before[n] != 0 {
			t.Fatalf("at %d: length %d, room %d, last %d, dropped place holds %d", n, len(s), cap(s), s[n-1], before[n])
		}
	}
}
