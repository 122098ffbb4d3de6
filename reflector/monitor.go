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
	// LastContact is when the source last gave a page, a watch or an event.
	LastContact time.Time
	List        ListProgress
	// Relists counts the complete lists after the first.
	Relists int
	// CurrentAt is when the sink last took a complete list, an event or a bookmark.
	// Unlike LastContact, it stands still while the server answers with nothing of use.
	CurrentAt time.Time
}

// A Monitor lets a reflector's owner see its status and ask for a relist, from
// any goroutine and before the reflector exists. It serves one reflector.
type Monitor struct {
	relist chan struct{} // holds a request that no list has yet begun to answer

	mu     sync.Mutex // guards the rest
	status Status     // LastError is that of requests only
	lists  int
	// objectError is the latest refusal by the sink of an object that it still lacks.
	objectError error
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
	if status.LastError == nil {
		status.LastError = m.objectError
	}
	return status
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

func (m *Monitor) enter(phase Phase) {
	m.update(func(s *Status) { s.Phase, s.List = phase, ListProgress{} })
}

func (m *Monitor) beginList(phase Phase, now time.Time) {
	m.update(func(s *Status) { s.Phase, s.List = phase, ListProgress{Began: now} })
}

func (m *Monitor) setError(err error) { m.update(func(s *Status) { s.LastError = err }) }

func (m *Monitor) setObjectError(err error) { m.update(func(*Status) { m.objectError = err }) }

func (m *Monitor) listed(objectError error, now time.Time) (earlier time.Time) {
	m.update(func(s *Status) {
		s.Phase, s.List, s.LastError = PhaseWatching, ListProgress{}, nil
		m.objectError, earlier, s.CurrentAt = objectError, s.CurrentAt, now
	})
	return earlier
}

func (m *Monitor) setCurrentAt(at time.Time) { m.update(func(s *Status) { s.CurrentAt = at }) }

func (m *Monitor) committed() { m.update(func(*Status) { m.lists++ }) }
