package share

import (
	"math"
	"math/bits"
)

const (
	// slotSize is what an entry costs besides its value: its slot, the free slots that go with it, and
	// the header of a slice or string.
	slotSize = 80
	// recurringWeight is how many times longer an entry is kept once a second object has used it. Most
	// entries belong to one object alone, and would otherwise push out those that are worth keeping.
	recurringWeight = 8
)

// recent remembers the parts and strings that were last made or found, so that equal ones can be
// replaced with them. All that it keeps alive is counted in size: whatever uses a part has just used the
// parts that it points to, so those are never forgotten first.
type recent struct {
	entries hashIndex[recentEntry]
	size    int    // of all entries, in bytes
	clock   uint32 // counts objects in steps of 2, and may wrap
}

type recentEntry struct {
	value any
	size  uint32
	used  uint32 // the clock at its last use, plus 1 if an earlier object used it too
}

// find returns the value with that hash for which equal is true, or nil. size is what it costs to keep.
func (r *recent) find(hash uint64, size int, equal func(any) bool) any {
	e := r.entries.get(hash)
	if e == nil || !equal(e.value) {
		return nil
	}
	if e.used != r.clock {
		e.used = r.clock + 1
	}
	r.charge(e, size)
	return e.value
}

func (r *recent) add(hash uint64, size int, value any) {
	e := r.entries.put(hash)
	e.value, e.used = value, r.clock
	r.charge(e, size)
}

// charge raises an entry's size to that of a value.
func (r *recent) charge(e *recentEntry, size int) {
	if charged := uint32(min(size, math.MaxInt32-slotSize) + slotSize); charged > e.size {
		r.size += int(charged - e.size)
		e.size = charged
	}
}

// intern returns a string that is equal to s: a recent one, or else s, which becomes one.
func (r *recent) intern(s string) string {
	if len(s) <= 1 { // these take no memory of their own
		return s
	}
	hash := hashString(s)
	if found := r.find(hash, len(s), func(value any) bool { return value == s }); found != nil {
		return found.(string)
	}
	r.add(hash, len(s), s)
	return s
}

// nextObject is called before each object.
func (r *recent) nextObject() { r.clock += 2 }

// limit leaves at most budget bytes. When it has to forget, it forgets the stalest entries down to two
// thirds of that, so that its cost is spread over many objects.
func (r *recent) limit(budget int) {
	if r.size <= budget {
		return
	}
	var sizes [stalenessLevels]int
	for e := range r.entries.all {
		sizes[r.staleness(e)] += int(e.size)
	}
	levels := 0
	for r.size = 0; r.size+sizes[levels] <= budget/3*2; levels++ {
		r.size += sizes[levels]
	}
	r.entries.retain(func(e *recentEntry) bool { return r.staleness(e) < levels })
}

const stalenessLevels = 36 * 8

// staleness is an entry's weighted age, on a scale with eight levels for each doubling.
func (r *recent) staleness(e *recentEntry) int {
	age := uint64(r.clock-e.used&^1) / 2
	if e.used&1 == 0 {
		age *= recurringWeight
	}
	doublings := max(bits.Len64(age)-4, 0)
	return doublings*8 + int(age>>doublings)
}
