package cache

import (
	"slices"
	"time"
)

// HandlerStatus is the state of one registered handler.
type HandlerStatus struct {
	// Name is that of its options, or else is made from its functions or type.
	Name string
	// Backlog is the number of callbacks that have not begun.
	Backlog int
	// InCallback is for how long the present callback has run, or zero. It may
	// include the wait for a processor and, for a handler that was quick until
	// now, the callbacks just before.
	InCallback time.Duration
	// RegisteredAt is the file:line of the call that added the handler.
	RegisteredAt string
	// Scope is that of its options.
	Scope Scope
}

func (s *sharedIndexInformer) handlerStatuses() (statuses []HandlerStatus) {
	s.mu.Lock()
	registrations := make([]*registration, 0, s.registrations.Len())
	for r := range s.eachRegistration {
		registrations = append(registrations, r)
	}
	s.mu.Unlock()
	statuses = slices.Grow(statuses, len(registrations))
	for _, r := range registrations {
		handler := HandlerStatus{Name: r.name, Scope: r.scope, RegisteredAt: r.site.String()}
		handler.Backlog, handler.InCallback = r.subscription.Progress()
		statuses = append(statuses, handler)
	}
	return statuses
}
