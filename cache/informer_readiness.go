package cache

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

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
