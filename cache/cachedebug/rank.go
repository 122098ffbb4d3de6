package cachedebug

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/reinform/cache"
)

const (
	// staleAfter is five missed bookmarks.
	staleAfter = 5 * time.Minute
	// slowCallback is when a handler with no backlog starts to count as behind.
	slowCallback = time.Second
)

// A state sums up an informer. It has the first that applies, and they are shown in this order.
type state int

const (
	stateFailing state = iota
	stateStale
	stateBehind
	stateSyncing
	stateOK
)

func (s state) String() string {
	return [...]string{"failing", "stale", "behind", "syncing", "ok"}[s]
}

func (s state) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// A ranked is a status with what decides its place.
type ranked struct {
	*cache.InformerStatus
	state     state
	staleness time.Duration // since the store was last current, or since the start if it never was
	backlog   int           // of all its handlers
	behind    []*cache.HandlerStatus
}

// rank returns the statuses that match filter, the worst first.
func rank(statuses []cache.InformerStatus, filter string, now time.Time) []ranked {
	filter = strings.ToLower(filter)
	matches := func(text string) bool { return filter == "" || strings.Contains(strings.ToLower(text), filter) }
	all := make([]ranked, 0, len(statuses))
	for i := range statuses {
		if s := &statuses[i]; matches(s.Name) || matches(s.Reflector) {
			all = append(all, assess(s, now))
		}
	}
	slices.SortFunc(all, compareInformers)
	return all
}

func assess(s *cache.InformerStatus, now time.Time) ranked {
	since := s.CurrentAt
	if since.IsZero() {
		since = s.StartedAt
	}
	r := ranked{InformerStatus: s, staleness: max(0, now.Sub(since))}
	for i := range s.Handlers {
		if h := &s.Handlers[i]; h.Backlog > 0 || h.InCallback >= slowCallback {
			r.backlog, r.behind = r.backlog+h.Backlog, append(r.behind, h)
		}
	}
	switch {
	case s.LastError != nil:
		r.state = stateFailing
	case r.staleness > staleAfter:
		r.state = stateStale
	case len(r.behind) > 0:
		r.state = stateBehind
	case !s.Synced:
		r.state = stateSyncing
	default:
		r.state = stateOK
	}
	return r
}

// compareInformers goes by name among healthy informers, so that they keep their places between requests.
func compareInformers(a, b ranked) int {
	var worse int
	switch {
	case a.state != b.state:
		return cmp.Compare(a.state, b.state)
	case a.state == stateFailing || a.state == stateStale:
		worse = cmp.Compare(b.staleness, a.staleness)
	case a.state == stateBehind:
		worse = cmp.Compare(b.backlog, a.backlog)
	}
	return cmp.Or(worse, strings.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
}

// A placedHandler is a handler and the informer that it is on.
type placedHandler struct {
	*cache.HandlerStatus
	informer *cache.InformerStatus
}

// worstHandlers keeps the handlers that are furthest behind, in that order, of all that it is
// offered. Of equal ones it keeps the first. It holds no more than its capacity.
type worstHandlers []placedHandler

func (w *worstHandlers) offer(h placedHandler) {
	at := len(*w)
	for at > 0 && cmp.Or(cmp.Compare(h.Backlog, (*w)[at-1].Backlog), cmp.Compare(h.InCallback, (*w)[at-1].InCallback)) > 0 {
		at--
	}
	if at < cap(*w) {
		*w = slices.Insert((*w)[:min(len(*w), cap(*w)-1)], at, h)
	}
}
