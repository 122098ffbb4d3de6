package cache

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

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

// InformerStatus is the state of a shared informer. Its fields are read one
// after another, and not at a single instant.
type InformerStatus struct {
	// Name is the informer's ObjectDescription, or else the type of its objects.
	Name   string
	Phase  InformerPhase
	Synced bool
	// LastError is the fault from which the informer has not yet recovered. A
	// failed request stays until a list is complete or a watch opens. An object
	// that could not be stored stays until it is stored, deleted or relisted.
	LastError error
	// LastContact is when the server last gave a page, a watch or an event.
	// It stays fresh while an object that cannot be decoded, or a restored etcd,
	// freezes the store, so alert on CurrentAt.
	LastContact time.Time
	// CurrentAt is when the store last took a complete list, an event or a
	// bookmark. API servers send a bookmark about once a minute.
	CurrentAt time.Time
	// Objects is the number in the store.
	Objects int
	List    ListProgress
	// Relists counts the complete lists after the first.
	Relists int
	// Handlers are in the order of their registration.
	Handlers []HandlerStatus
}

// StatusOf returns the state of an informer. It never waits for a handler, a
// list or the server, and fails only for an informer that is not this package's.
func StatusOf(informer SharedInformer) (InformerStatus, error) {
	s, err := find(informer)
	if err != nil {
		return InformerStatus{}, err
	}
	status := InformerStatus{Name: s.name(), Synced: s.HasSynced(), Objects: s.store.len()}
	reflecting := s.monitor.Status()
	status.Phase, status.LastError, status.LastContact = reflecting.Phase, reflecting.LastError, reflecting.LastContact
	status.CurrentAt, status.List, status.Relists = reflecting.CurrentAt, reflecting.List, reflecting.Relists
	status.Handlers = s.handlerStatuses()
	return status, nil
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

func findAll(informers []SharedInformer) (found []*sharedIndexInformer, err error) {
	found = make([]*sharedIndexInformer, len(informers))
	for i, informer := range informers {
		if found[i], err = find(informer); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// WaitForSync returns nil the moment that all informers have synced. It gives
// up when ctx ends, or on reaching an informer that has stopped unsynced. The
// error then names each unsynced informer and wraps its last error, and the
// context's if that has ended.
func WaitForSync(ctx context.Context, informers ...SharedInformer) error {
	found, err := findAll(informers)
	if err != nil {
		return err
	}
	for _, s := range found {
		select {
		case <-s.synced:
		case <-s.stopped:
		case <-ctx.Done():
		}
		if !s.HasSynced() {
			break
		}
	}
	var unsynced []error
	for _, s := range found {
		if !s.HasSynced() {
			unsynced = append(unsynced, s.because("has not synced"))
		}
	}
	if unsynced == nil {
		return nil
	}
	// apierrors looks only at the first status in an error, and a missing role matters most.
	if i := slices.IndexFunc(unsynced, apierrors.IsForbidden); i > 0 {
		unsynced[0], unsynced[i] = unsynced[i], unsynced[0]
	}
	cause := errInformerStopped
	if ctx.Err() != nil {
		cause = endOf(ctx)
	}
	return fmt.Errorf("waiting for informers to sync: %w: %w", cause, errors.Join(unsynced...))
}

// ReadyCheck returns a check for /readyz, in the shape of controller-runtime's
// healthz.Checker. It passes while all informers have synced and none has
// stopped. An outage after that does not fail it: the caches still serve, and
// every replica would turn unready at once.
func ReadyCheck(informers ...SharedInformer) func(*http.Request) error {
	found, err := findAll(informers)
	return func(*http.Request) error {
		faults := []error{err}
		for _, s := range found {
			if !s.HasSynced() {
				faults = append(faults, s.because("has not synced"))
			} else if s.IsStopped() {
				faults = append(faults, s.because("has stopped"))
			}
		}
		return errors.Join(faults...)
	}
}
