package cache

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	"example.com/reinform/internal/shrink"
)

// WaitForResourceVersion returns nil once the informer's store reflects
// resourceVersion or a later one, so that a controller can read its own write.
// Handlers may still be behind, and a write that the transform refused is passed
// over: StatusOf shows that.
//
// The resourceVersion must come from the resource that the informer watches. If
// the written object is outside the informer's selection, the wait lasts until
// another event or a bookmark passes it. That can take a minute, and for ever on
// a quiet resource whose server or ListerWatcher sends no bookmarks.
//
// After etcd is restored from a backup, resourceVersions start again lower. Until
// the informer has listed again, the wait then ends at once for a write that the
// store lacks. [ForceRelist] mends that.
//
// It fails when ctx ends, when the informer stops, and if either resourceVersion cannot be compared.
func WaitForResourceVersion(ctx context.Context, informer SharedInformer, resourceVersion string) error {
	s, err := find(informer)
	if err != nil {
		return err
	}
	failure := func(err error) error { return fmt.Errorf("waiting for resource version %q: %w", resourceVersion, err) }
	if _, err := resourceversion.CompareResourceVersion(resourceVersion, resourceVersion); err != nil {
		return failure(err)
	}
	for {
		waiter, err := s.reached.await(resourceVersion)
		if err != nil {
			return failure(fmt.Errorf("the version of %s cannot be compared: %w", s.name(), err))
		}
		if waiter == nil {
			return nil
		}
		select {
		case <-waiter.woken:
		case <-s.stopped:
		case <-ctx.Done():
		}
		if current, waiting := s.reached.cancel(waiter); waiting {
			ended := errInformerStopped
			if ctx.Err() != nil {
				ended = endOf(ctx)
			}
			return failure(fmt.Errorf("%w: %w", ended, s.because(fmt.Sprintf("is at %q", current))))
		}
	}
}

// versionWaiters holds the resourceVersion that an informer's store has reached,
// and those who wait for a later one. The store's own will not do: a feature gate
// hides it, and a transform or a direct write can change it.
type versionWaiters struct {
	mu      sync.Mutex // guards the rest
	version string
	listed  bool
	waiting []*versionWaiter // sorted, the earliest resourceVersion last
}

// A versionWaiter is woken once, when its resourceVersion is reached or the store's cannot be compared.
type versionWaiter struct {
	version string
	woken   chan struct{}
}

// hasReached needs mu.
func (v *versionWaiters) hasReached(version string) (bool, error) {
	// "0" is where an empty history stands, before every resourceVersion.
	if !v.listed || v.version == "0" {
		return false, nil
	}
	order, err := resourceversion.CompareResourceVersion(v.version, version)
	return order >= 0, err
}

func (v *versionWaiters) set(version string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.version, v.listed = version, true
	for len(v.waiting) > 0 {
		earliest := v.waiting[len(v.waiting)-1]
		if reached, err := v.hasReached(earliest.version); !reached && err == nil {
			return
		}
		close(earliest.woken)
		v.waiting = shrink.DropLast(v.waiting)
	}
}

// await returns nil if a well-formed resourceVersion has been reached.
func (v *versionWaiters) await(version string) (*versionWaiter, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if reached, err := v.hasReached(version); reached || err != nil {
		return nil, err
	}
	waiter := &versionWaiter{version, make(chan struct{})}
	i, _ := slices.BinarySearchFunc(v.waiting, version, func(w *versionWaiter, version string) int {
		order, _ := resourceversion.CompareResourceVersion(version, w.version)
		return order
	})
	v.waiting = slices.Insert(v.waiting, i, waiter)
	return waiter, nil
}

// cancel ends a wait, and reports whether the waiter had not been woken.
func (v *versionWaiters) cancel(waiter *versionWaiter) (current string, waiting bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if waiting = !isClosed(waiter.woken); waiting {
		i := slices.Index(v.waiting, waiter)
		copy(v.waiting[i:], v.waiting[i+1:])
		v.waiting = shrink.DropLast(v.waiting)
	}
	return v.version, waiting
}
