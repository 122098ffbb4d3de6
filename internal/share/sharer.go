package share

import "reflect"

const (
	// The budget is a fraction of what the cached objects would take unshared.
	budgetDivisor = 12
	largestBudget = 48 << 20
	// A small cache gets room for a few dozen objects, or parts would be forgotten before they recur.
	smallObjects = 32
	smallBudget  = 2 << 20

	// meanWindow is about how many recent objects the mean size follows.
	meanWindow = 256
)

// Sharer shares parts among the objects of one informer, and lives as long as that informer. Between
// calls, what it keeps alive is within its budget. It must be called from one goroutine at a time.
type Sharer struct {
	recent   recent
	meanSize int // of an object before sharing, in bytes
	samples  int // how many objects meanSize is the mean of
}

// New returns a Sharer that holds nothing yet.
func New() *Sharer { return &Sharer{} }

// Share returns an object of obj's type that is deeply equal to it, and that has its parts in common
// with previous and with recent results wherever they are equal. It returns obj itself if obj is
// previous, or has to be left alone. It writes to neither.
//
// previous is the cached version of the same object, or nil. cached is how many objects the informer
// holds or is listing, and scales the budget.
func (s *Sharer) Share(obj, previous any, cached int) any {
	if obj == nil {
		return nil
	}
	s.recent.nextObject()
	w := newWalker(&s.recent)
	shared := w.root(reflect.ValueOf(obj), previous)
	if w.abandoned {
		shared = obj
	}
	s.samples = min(s.samples+1, meanWindow)
	s.meanSize += (w.size - s.meanSize) / s.samples
	w.release()
	s.Shrink(max(cached, 1))
	return shared
}

// Shrink forgets what exceeds the budget of a cache with that many objects. It is cheap enough for each delete.
func (s *Sharer) Shrink(cached int) {
	if cached <= 0 {
		s.Release()
		return
	}
	s.recent.limit(s.budget(cached))
}

// Release forgets everything. Objects stay as they are, and the Sharer can be used again.
func (s *Sharer) Release() { *s = Sharer{} }

// budget is the most that the Sharer keeps alive, in bytes: its table and all that it points to.
func (s *Sharer) budget(cached int) int {
	mean := int64(s.meanSize)
	small := min(mean*int64(min(cached, smallObjects)), smallBudget)
	scaled := min(mean*int64(cached)/budgetDivisor, largestBudget)
	return int(max(small, scaled, 4*mean)) // with less, no object could meet the one before it
}
