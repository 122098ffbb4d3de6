package apisurface

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Change is how a fact differs.
type Change string

// The ways in which a fact can differ.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Changed Change = "changed"
)

// Difference is a fact that is not the same in two surfaces.
type Difference struct {
	Key
	Change   Change
	Old, New string
}

func (d Difference) String() string {
	head := fmt.Sprintf("%s %s (%s)", d.Change, d.Subject, d.Kind)
	if d.Change == Changed {
		return fmt.Sprintf("%s: %s -> %s", head, d.Old, d.New)
	}
	return strings.TrimSuffix(head+": "+d.Old+d.New, ": ")
}

// Compare returns the differences from one surface to another, by subject.
// Adding or removing a field does not count as a change of order.
func Compare(from, to Surface) []Difference {
	var differences []Difference
	for key, before := range from {
		after, kept := to[key]
		if !kept {
			differences = append(differences, Difference{key, Removed, before, ""})
		} else if before != after && (key.Kind != FieldOrder || !slices.Equal(shared(before, after), shared(after, before))) {
			differences = append(differences, Difference{key, Changed, before, after})
		}
	}
	for key, after := range to {
		if _, had := from[key]; !had {
			differences = append(differences, Difference{key, Added, "", after})
		}
	}
	slices.SortFunc(differences, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Kind, b.Kind))
	})
	return differences
}

// shared returns the words of a that are also in b.
func shared(a, b string) []string {
	return slices.DeleteFunc(strings.Fields(a), func(word string) bool { return !slices.Contains(strings.Fields(b), word) })
}
