package cache

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// WaitForResourceVersion returns nil once the informer's store reflects
// resourceVersion or a later one, so that a controller can read its own write.
// Handlers may still be behind, and a write that the transform refused is passed
// over: StatusOf shows that.
//
// The version must come from the resource that the informer watches. If the
// written object is outside the informer's selection, the wait lasts until
// another event or a bookmark passes that version, which can take a minute.
//
// It fails when ctx ends, when the informer stops, and if either version cannot be compared.
func WaitForResourceVersion(ctx context.Context, informer SharedInformer, resourceVersion string) error {
	s, err := find(informer)
	if err != nil {
		return err
	}
	failure := func(err error) error { return fmt.Errorf("waiting for resource version %q: %w", resourceVersion, err) }
	if _, err := resourceversion.CompareResourceVersion(resourceVersion, resourceVersion); err != nil {
		return failure(err)
	}
	for ended := error(nil); ; {
		current, listed, changed := s.reached.get()
		// "0" is where an empty history stands, before every version.
		if listed && current != "0" {
			order, err := resourceversion.CompareResourceVersion(current, resourceVersion)
			if err != nil {
				return failure(fmt.Errorf("the version of %s cannot be compared: %w", s.name(), err))
			}
			if order >= 0 {
				return nil
			}
		}
		if ended != nil {
			return failure(fmt.Errorf("%w: %w", ended, s.because(fmt.Sprintf("is at %q", current))))
		}
		select {
		case <-changed:
		case <-s.stopped:
			ended = errInformerStopped
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			ended = endOf(ctx)
		}
	}
}

// A versionGate holds the version that an informer's store has reached. The
// store's own version will not do: a feature gate hides it, and a transform or
// a direct write can change it.
type versionGate struct {
	mu      sync.Mutex // guards the rest
	version string
	listed  bool
	changed chan struct{} // nil unless somebody waits
}

func (g *versionGate) set(version string) {
	g.mu.Lock()
	g.version, g.listed = version, true
	if g.changed != nil {
		close(g.changed)
		g.changed = nil
	}
	g.mu.Unlock()
}

func (g *versionGate) get() (version string, listed bool, changed <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.changed == nil {
		g.changed = make(chan struct{})
	}
	return g.version, g.listed, g.changed
}
