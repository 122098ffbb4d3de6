package ingest

import (
	"iter"

	"example.com/reinform/internal/table"
)

// A Change is one listed object, beside what its key held before.
type Change struct {
	Key         string
	Old, Object any
	Existed     bool
}

// Vanished yields each object of old that the list lacks.
func (l *List) Vanished(old *table.Rows) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for key, obj := range old.All() {
			if _, listed := l.Rows().Get(key); !listed && !yield(key, obj) {
				return
			}
		}
	}
}

// Changes yields a Change for each object of the list. If they count as written
// one by one, a key that comes again changes the earlier object and not the old one.
func (l *List) Changes(old *table.Rows, oneByOne bool) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		var written table.Rows
		for key, obj := range l.All() {
			change := Change{Key: key, Object: obj}
			change.Old, change.Existed = old.Get(key)
			if oneByOne && l.objects != nil {
				if earlier, repeated := written.Put(key, obj); repeated {
					change.Old, change.Existed = earlier, true
				}
			}
			if !yield(change) {
				return
			}
		}
	}
}
