package reflector

import (
	"sync"
	"time"
)

// A Phase is what a reflector is doing.
type Phase string

// The phases.
const (
	PhaseNotStarted Phase = "NotStarted"
	PhaseListing    Phase = "Listing"
	PhaseStreaming  Phase = "Streaming" // the initial events of a streaming list
	PhaseWatching   Phase = "Watching"
	PhaseBackingOff Phase = "BackingOff"
	PhaseStopped    Phase = "Stopped"
)

// ListProgress describes the list that is under way. It is zero if none is.
type ListProgress struct {
	Began   time.Time
	Pages   int // received; a stream has none
	Objects int // received
	// Remaining is the server's estimate of the objects to come, or 0 if it gave none.
	Remaining int64
}

// Status is the state of a reflector at one moment.
type Status struct {
	Phase Phase
	// LastError is the fault from which the reflector has not yet recovered.
	LastError error
	// LastContact is when the server last gave a page, a watch or an event.
	LastContact time.Time
	List        ListProgress
	// Relists counts the complete lists after the first.
	Relists int
	// CurrentAt is when the sink last took a complete list, an event or a bookmark.
	// Unlike LastContact, it stands still while the server answers with nothing of use.
	CurrentAt time.Time
}

// A Monitor lets a reflector's owner see its status and ask for a relist, from any goroutine. It
// can be made before the reflector and outlives it, and serves only that one. No method waits for
// the server or the sink.
type Monitor struct {
	relist chan struct{} // holds a request that no list has yet begun to answer

	mu          sync.Mutex // guards the rest
	status      Status     // LastError is that of requests only
	lists       int
	storeErrors *storeErrors // nil before the first list
}

// NewMonitor returns a monitor in PhaseNotStarted.
func NewMonitor() *Monitor {
	return &Monitor{relist: make(chan struct{}, 1), status: Status{Phase: PhaseNotStarted}}
}

// Status returns the reflector's state.
func (m *Monitor) Status() Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	status := m.status
	status.Relists = max(0, m.lists-1)
	if _, refused := m.storeErrors.latest(1); status.LastError == nil && refused != nil {
		status.LastError = refused[0]
	}
	return status
}

// Refused returns the number of objects whose latest state the sink did not take, and the errors
// for up to 20 of them, the latest first. Each error names its object. An object counts until it
// is stored, deleted or relisted.
func (m *Monitor) Refused() (count int, latest []error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.storeErrors.latest(20)
}

// ForceRelist ends the present watch in favour of a consistent list. A list or
// a backoff that is under way is finished first. Calls merge until the new list begins.
func (m *Monitor) ForceRelist() {
	select {
	case m.relist <- struct{}{}:
	default:
	}
}

func (m *Monitor) update(change func(*Status)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.status)
}

func (m *Monitor) enter(phase Phase, list ListProgress) {
	m.update(func(s *Status) { s.Phase, s.List = phase, list })
}

// failed shows err, unless it is nil or no fault.
func (m *Monitor) failed(err error) {
	if err != nil && !interrupted(err) {
		m.update(func(s *Status) { s.LastError = err })
	}
}

// committing shows a list as taken. It moves CurrentAt if it is current, or the first. finish counts
// it, or takes back CurrentAt.
func (m *Monitor) committing(skipped *storeErrors, now time.Time, current bool) (finish func(committed bool)) {
	var earlier time.Time
	m.update(func(s *Status) {
		s.Phase, s.List, s.LastError = PhaseWatching, ListProgress{}, nil
		if m.storeErrors, earlier = skipped, s.CurrentAt; current || earlier.IsZero() {
			s.CurrentAt = now
		}
	})
	return func(committed bool) {
		m.update(func(s *Status) {
			if committed {
				m.lists++
			} else {
				s.CurrentAt = earlier
			}
		})
	}
}
