//go:build !before_v36

package cache

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/klog/v2"
)

// syncChecking is part of each interface that has HasSynced.
type syncChecking interface {
	// HasSyncedChecker returns a checker that is done once HasSynced is true. Unlike
	// HasSynced it can be waited for without polling, as [WaitFor] does.
	HasSyncedChecker() DoneChecker
}

// A DoneChecker is something that finishes once. Unlike an [InformerSynced] it can
// be waited for without polling, by [WaitFor]. [IsDone] asks without waiting.
type DoneChecker interface {
	// Name describes it, for logs. It may be computed at each call.
	Name() string
	// Done returns a channel that is closed when it has finished.
	Done() <-chan struct{}
}

// IsDone reports whether checker has finished.
func IsDone(checker DoneChecker) bool { return isClosed(checker.Done()) }

// WaitFor reports whether all checkers finish before ctx ends. It does not poll, so
// it returns at once when they have, and lets no time pass under synctest.
//
// Unless what is empty, it logs its start, each checker as it finishes, and those
// that do not. It logs at level 0; for less, put logger.V(n) into ctx.
func WaitFor(ctx context.Context, what string, checkers ...DoneChecker) bool {
	logger := klog.FromContext(ctx)
	if what != "" {
		var markHelper func()
		markHelper, logger = logger.WithCallStackHelper()
		markHelper()
		logger.Info("Waiting", "for", what)
	}
	settled := make(chan DoneChecker, len(checkers))
	var waiting sync.WaitGroup
	defer waiting.Wait()
	for _, checker := range checkers {
		waiting.Go(func() {
			select {
			case <-ctx.Done():
			case <-checker.Done():
			}
			settled <- checker
		})
	}
	var unfinished []string
	for range checkers {
		if checker := <-settled; !IsDone(checker) {
			unfinished = append(unfinished, checker.Name())
		} else if what != "" {
			logger.Info("Done waiting", "for", what, "instance", checker.Name())
		}
	}
	if what != "" && unfinished != nil {
		logger.Info("Timed out waiting", "for", what, "cause", context.Cause(ctx), "instances", slices.Sorted(slices.Values(unfinished)))
	}
	return unfinished == nil
}

// SyncResult is the outcome of waiting for a factory's informers. It says nothing
// of their handlers: to wait for those, pass their registrations' checkers to [WaitFor].
type SyncResult struct {
	// Err is nil if all synced, and otherwise why the wait ended.
	Err error
	// Synced tells, by the type of its objects, whether each informer synced.
	Synced map[reflect.Type]bool
}

// AsError returns nil if Err is nil, and otherwise wraps it and names the unsynced informers.
func (c SyncResult) AsError() error { return syncFailure(c.Synced, c.Err) }

func syncFailure[K interface {
	comparable
	fmt.Stringer
}](synced map[K]bool, cause error) error {
	if cause == nil {
		return nil
	}
	var names []string
	for informer := range synced {
		if !synced[informer] {
			names = append(names, informer.String())
		}
	}
	slices.Sort(names)
	return fmt.Errorf("failed to sync all caches: %s: %w", strings.Join(names, ", "), cause)
}

func (v informerView) HasSyncedChecker() DoneChecker { return v.informer.HasSyncedChecker() }

func (s *sharedIndexInformer) HasSyncedChecker() DoneChecker { return informerSync{s} }

type informerSync struct{ informer *sharedIndexInformer }

func (c informerSync) Name() string { return fmt.Sprintf("SharedIndexInformer %T", c.informer.example) }

func (c informerSync) Done() <-chan struct{} { return c.informer.synced }

func (r *registration) HasSyncedChecker() DoneChecker { return registrationSync{r} }

type registrationSync struct{ registration *registration }

func (c registrationSync) Done() <-chan struct{} { return c.registration.subscription.Synced() }

func (c registrationSync) Name() string {
	name := c.registration.informer.HasSyncedChecker().Name() + " + event handler " + c.registration.name
	if scope := c.registration.scope; scope != (Scope{}) {
		name += " (" + scope.String() + ")"
	}
	return name
}
