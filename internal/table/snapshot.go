package table

import (
	"iter"
	"slices"
)

// A Snapshot is a set of objects that never changes. The zero value is empty.
type Snapshot struct {
	keys    view[string]
	objects view[any]
	n       int // the slots that are not vacant
}

// Len returns the number of objects.
func (s Snapshot) Len() int { return s.n }

// Run returns the first object in a slot from this one on, which must exist, and
// some in the slots right after it. The result is shared and must not be changed.
func (s Snapshot) Run(from int) (first int, objects []any) {
	if s.n == s.objects.n {
		return from, s.objects.run(from)
	}
	for isVacant(s.objects.at(uint32(from))) {
		from++
	}
	objects = s.objects.run(from)
	if end := slices.IndexFunc(objects, isVacant); end > 0 {
		objects = objects[:end]
	}
	return from, objects
}

// All yields each key with its object.
func (s Snapshot) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for first, objects := range s.objects.runs {
			for i, key := range s.keys.run(first) {
				if !isVacant(objects[i]) && !yield(key, objects[i]) {
					return
				}
			}
		}
	}
}
