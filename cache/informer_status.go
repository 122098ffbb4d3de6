package cache

import (
	"fmt"
	"time"

	"example.com/reinform/reflector"
)

type (
	// An InformerPhase is what an informer is doing.
	InformerPhase = reflector.Phase
	// ListProgress describes the list that is under way. It is zero if none is.
	ListProgress = reflector.ListProgress
)

// The phases of an informer.
const (
	PhaseNotStarted = reflector.PhaseNotStarted
	PhaseListing    = reflector.PhaseListing
	PhaseStreaming  = reflector.PhaseStreaming
	PhaseWatching   = reflector.PhaseWatching
	PhaseBackingOff = reflector.PhaseBackingOff
	PhaseStopped    = reflector.PhaseStopped
)

// An InformerRole says what an InformerStatus describes.
type InformerRole string

// The roles.
const (
	RoleSharedInformer InformerRole = "SharedInformer"
	RoleInformer       InformerRole = "Informer"   // made by NewInformerWithOptions or the like
	RoleController     InformerRole = "Controller" // made by New
	RoleReflector      InformerRole = "Reflector"
)

// InformerStatus is the state of an informer or a reflector. Its fields are read
// one after another, and not at a single instant.
type InformerStatus struct {
	// Name is the informer's ObjectDescription, or else the type of its objects.
	Name  string
	Phase InformerPhase
	// Synced is HasSynced. For a reflector, or a controller with a queue of your
	// own, it says that a complete list has been handed over.
	Synced bool
	// LastError is the fault from which the informer has not yet recovered. A
	// failed request stays until a list is complete or a watch opens. An object
	// that could not be stored stays until it is stored, deleted or relisted.
	LastError error
	// LastContact is when the server last gave a page, a watch or an event.
	// It stays fresh while an object that cannot be decoded, or a restored etcd,
	// freezes the store, so alert on CurrentAt.
	LastContact time.Time
	// Objects is the number in the store, or 0 for a store that is not this package's.
	Objects int
	List    ListProgress
	// Relists counts the complete lists after the first.
	Relists int
	// Handlers are in the order of their registration.
	Handlers []HandlerStatus

	// CurrentAt is when the store last took a complete list, an event or a
	// bookmark. API servers send a bookmark about once a minute.
	CurrentAt time.Time
	// Refused counts the objects whose latest state the store lacks, because they
	// could not be decoded, transformed or keyed. Refusals name the latest 20.
	Refused  int
	Refusals []error
	// Tuning is a copy of what the informer was tuned to. It is zero for a controller or a reflector.
	Tuning Tuning
	// Notes say which parts of the tuning have no effect, and why.
	Notes []string
	Role  InformerRole

	// These are zero before Run. ID is unique in the process. Reflector is the name
	// in logs, which by default is the file:line that started or made it.
	ID        uint64
	Reflector string
	StartedAt time.Time
}

// StatusOf returns the state of an informer. It never waits for a handler, a
// list or the server, and fails only for an informer that is not this package's.
func StatusOf(informer SharedInformer) (InformerStatus, error) {
	s, err := find(informer)
	if err != nil {
		return InformerStatus{}, err
	}
	if run := s.run.Load(); run != nil {
		return run.status(), nil
	}
	return s.status(), nil
}

func (s *sharedIndexInformer) status() InformerStatus {
	status := statusOf(RoleSharedInformer, s.monitor, s.tuner.current())
	status.Name, status.Synced, status.Objects, status.Handlers = s.name(), s.HasSynced(), s.store.len(), s.handlerStatuses()
	return status
}

// statusOf returns what is known of any reflector.
func statusOf(role InformerRole, monitor *reflector.Monitor, tuned *tunerState) InformerStatus {
	r := monitor.Status()
	status := InformerStatus{
		Role: role, Phase: r.Phase, Synced: !r.CurrentAt.IsZero(), LastError: r.LastError, LastContact: r.LastContact, CurrentAt: r.CurrentAt,
		List: r.List, Relists: r.Relists, Tuning: tuned.clone(), Notes: tuned.notes(decoderOn(), !r.LastContact.IsZero()),
	}
	status.Refused, status.Refusals = monitor.Refused()
	return status
}

// A bareReflector is the statusSource of a reflector that no informer owns.
type bareReflector struct {
	monitor *reflector.Monitor
	store   ReflectorStore
}

func (b bareReflector) status() InformerStatus {
	status := statusOf(RoleReflector, b.monitor, &nothingTuned)
	if own, ok := b.store.(*cache); ok {
		status.Objects = own.len()
	}
	return status
}

func (s *sharedIndexInformer) name() string {
	if s.options.ObjectDescription != "" {
		return s.options.ObjectDescription
	}
	return reflector.Describe(s.example)
}

// because returns an error that names the informer and wraps its last error, if it has one.
func (s *sharedIndexInformer) because(what string) error {
	status := s.monitor.Status()
	if status.LastError != nil {
		return fmt.Errorf("%s %s (%s): %w", s.name(), what, status.Phase, status.LastError)
	}
	return fmt.Errorf("%s %s (%s)", s.name(), what, status.Phase)
}
