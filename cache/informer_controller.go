package cache

import (
	"context"

	"example.com/reinform/internal/compat"
)

// A Controller runs a reflector and processes what it brings. [New] and
// [NewInformerWithOptions] return one, and a shared informer has a view of itself as one.
type Controller interface {
	// RunWithContext fills a queue from the ListerWatcher and processes what it pops.
	// It blocks until ctx ends, and closes the queue. It must be called only once.
	RunWithContext(ctx context.Context)
	// Run is RunWithContext until stopCh is closed.
	Run(stopCh <-chan struct{})
	// HasSynced reports whether the first list has been processed.
	HasSynced() bool
	syncChecking
	// LastSyncResourceVersion returns the last resourceVersion that the reflector saw,
	// or "" before Run.
	LastSyncResourceVersion() string
}

// An informerView is the Controller of a shared informer. Wrappers pass it
// through, which makes it the way to find the informer behind them.
type informerView struct{ informer *sharedIndexInformer }

func (informerView) Run(<-chan struct{})            {}
func (informerView) RunWithContext(context.Context) {}
func (v informerView) HasSynced() bool              { return v.informer.HasSynced() }

func (v informerView) LastSyncResourceVersion() string {
	if !compat.ControllerShowsResourceVersion() {
		return ""
	}
	return v.informer.LastSyncResourceVersion()
}
