package cache

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

// InformerSynced reports whether something has synced.
type InformerSynced func() bool

// WaitForCacheSync asks cacheSyncs at once and then every 100 ms until all are
// true, and reports false if stopCh is closed first. [WaitFor] and [WaitForSync]
// return sooner, because they do not poll.
func WaitForCacheSync(stopCh <-chan struct{}, cacheSyncs ...InformerSynced) bool {
	// Tests on fake clients count on this pause, in which the fake's watch opens.
	return wait.PollImmediateUntil(100*time.Millisecond, func() (bool, error) {
		return !slices.ContainsFunc(cacheSyncs, func(synced InformerSynced) bool { return !synced() }), nil
	}, stopCh) == nil
}

// WaitForNamedCacheSync is WaitForCacheSync that logs its start and its outcome.
func WaitForNamedCacheSync(controllerName string, stopCh <-chan struct{}, cacheSyncs ...InformerSynced) bool {
	return waitAndLog(wait.ContextForChannel(stopCh), cacheSyncs, "controller", controllerName)
}

// WaitForNamedCacheSyncWithContext is WaitForNamedCacheSync with the end and the logger of ctx.
func WaitForNamedCacheSyncWithContext(ctx context.Context, cacheSyncs ...InformerSynced) bool {
	return waitAndLog(ctx, cacheSyncs)
}

func waitAndLog(ctx context.Context, cacheSyncs []InformerSynced, fields ...any) bool {
	klog.FromContext(ctx).Info("Waiting for caches to sync", fields...)
	synced := WaitForCacheSync(ctx.Done(), cacheSyncs...)
	if synced {
		klog.FromContext(ctx).Info("Caches are synced", fields...)
	} else {
		utilruntime.HandleErrorWithContext(ctx, nil, "Unable to sync caches", fields...)
	}
	return synced
}

// A DoneChecker is something that finishes once and can be waited for.
type DoneChecker interface {
	// Name describes it, for logs.
	Name() string
	// Done returns a channel that is closed when it has finished.
	Done() <-chan struct{}
}

// IsDone reports whether checker has finished.
func IsDone(checker DoneChecker) bool { return isClosed(checker.Done()) }

func isClosed(ch <-chan struct{}) (closed bool) {
	select {
	case <-ch:
		closed = true
	default:
	}
	return closed
}

// WaitFor reports whether all checkers finish before ctx ends. Unless what is
// empty, it logs its start, each checker as it finishes, and those that do not.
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

// SyncResult is the outcome of waiting for a factory's informers.
type SyncResult struct {
	// Err is nil if all synced, and otherwise why the wait ended.
	Err    error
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
