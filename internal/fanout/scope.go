package fanout

import (
	"maps"
	"slices"
	"sync/atomic"

	"example.com/reinform/internal/shrink"
)

// A Scope stands for the objects that have Value in the index with that number.
// The hub only compares scopes: its owner says which events belong to each.
type Scope struct {
	Index int
	Value string
}

// scopes has a topic for each scope that has a subscription, and nothing for any other.
type scopes struct {
	topics   shrink.Map[Scope, *topic]
	perIndex map[int]int           // the number of topics
	indexes  atomic.Pointer[[]int] // the keys of perIndex, sorted; read without the hub's lock
}

// join returns the topic of scope, which it makes if need be.
func (s *scopes) join(scope Scope) *topic {
	t := s.topics.Entries[scope]
	if t == nil {
		t = &topic{scope: &scope}
		s.topics.Set(scope, t)
		s.count(scope.Index, 1)
	}
	t.members++
	return t
}

func (s *scopes) leave(t *topic) {
	if t.members--; t.members == 0 {
		s.topics.Take(*t.scope)
		s.count(t.scope.Index, -1)
	}
}

func (s *scopes) count(index, change int) {
	if s.perIndex == nil {
		s.perIndex = map[int]int{}
	}
	before := len(s.perIndex)
	if s.perIndex[index] += change; s.perIndex[index] == 0 {
		delete(s.perIndex, index)
	}
	if len(s.perIndex) != before {
		indexes := slices.Sorted(maps.Keys(s.perIndex))
		s.indexes.Store(&indexes)
	}
}

// ScopedIndexes returns, in order, the indexes in which some subscription has its
// scope. The result must not be changed.
func (h *Hub) ScopedIndexes() []int {
	if indexes := h.scopes.indexes.Load(); indexes != nil {
		return *indexes
	}
	return nil
}

// AppendTo is Append for the subscriptions with this scope, if there are any.
func (h *Hub) AppendTo(scope Scope, key string, e Event) {
	h.mu.Lock()
	if t := h.scopes.topics.Entries[scope]; t != nil {
		h.append(t, key, e)
	}
	h.unlockAndDispatch()
}
