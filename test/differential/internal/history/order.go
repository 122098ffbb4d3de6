package history

import (
	"slices"
	"strings"
)

// call is one callback of a handler.
type call struct {
	key       string
	text      string
	tombstone bool
	// revision is that of the change which the call reports. It is 0 for an add from the initial list
	// and for an update that changes no version.
	revision int
}

// group says which neighbours a call may change places with.
type group int

const (
	fixed      group = iota // none
	tombstones              // upstream finds the objects that a relist lacks by ranging over a map
	snapshot                // and so it does for a stream, a resync and a late handler's replay
)

// groupOf classes a call. Shuffled says that a snapshot may be among the calls, and listed is the
// revision of the last list or stream, after which every change came from a watch.
func groupOf(c call, shuffled bool, listed int) group {
	switch {
	case c.tombstone:
		return tombstones
	case shuffled && c.revision <= listed:
		return snapshot
	default:
		return fixed
	}
}

// sortGroups sorts each run of calls of one group by key. The calls for one key keep their order.
func sortGroups(calls []call, groupOf func(call) group) {
	for start := 0; start < len(calls); {
		kind, end := groupOf(calls[start]), start+1
		for kind != fixed && end < len(calls) && groupOf(calls[end]) == kind {
			end++
		}
		slices.SortStableFunc(calls[start:end], func(a, b call) int { return strings.Compare(a.key, b.key) })
		start = end
	}
}
