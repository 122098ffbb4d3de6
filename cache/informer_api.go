package cache

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
)

// A SharedInformer keeps a local store eventually consistent with one collection
// on a server, and tells any number of handlers of each change to that store.
//
// The store goes through a subsequence of each object's states. Objects are
// identified by key and not by UID, so a delete and a create that happen while
// the informer is not watching can appear as one update.
//
// A handler is called after the store has changed, on a goroutine of the
// informer, one callback at a time and in the order of the changes. Nothing is
// dropped while it is registered, so its backlog grows if it is slow; see
// HandlerOptions.Coalesce. The package comment says what it may call.
type SharedInformer interface {
	// AddEventHandler is AddEventHandlerWithOptions with no options.
	AddEventHandler(handler ResourceEventHandler) (ResourceEventHandlerRegistration, error)
	// AddEventHandlerWithResyncPeriod is AddEventHandlerWithOptions with only a resync period.
	AddEventHandlerWithResyncPeriod(handler ResourceEventHandler, resyncPeriod time.Duration) (ResourceEventHandlerRegistration, error)
	// AddEventHandlerWithOptions registers a handler. If the informer is
	// running, the handler first gets an add for each stored object. It fails
	// once the informer has stopped.
	AddEventHandlerWithOptions(handler ResourceEventHandler, options HandlerOptions) (ResourceEventHandlerRegistration, error)
	// RemoveEventHandler ends a registration and drops its backlog. It does not
	// wait for a callback under way, and may be repeated.
	RemoveEventHandler(handle ResourceEventHandlerRegistration) error
	// GetStore returns the local store. Handlers do not hear of direct writes to it.
	GetStore() Store
	// GetController returns a view of the informer whose Run methods do nothing.
	GetController() Controller
	// Run is RunWithContext until stopCh is closed.
	Run(stopCh <-chan struct{})
	// RunWithContext works until ctx ends, and then waits for the callbacks
	// under way. An informer runs only once.
	RunWithContext(ctx context.Context)
	// HasSynced reports whether the store has held a complete list. Handlers may
	// be behind: ask their registrations.
	HasSynced() bool
	syncChecking
	// LastSyncResourceVersion returns the last version seen in a list or a
	// watch. The store may not have reached it yet.
	LastSyncResourceVersion() string
	// SetWatchErrorHandler replaces DefaultWatchErrorHandler. It fails once the informer has started.
	SetWatchErrorHandler(handler WatchErrorHandler) error
	// SetWatchErrorHandlerWithContext is SetWatchErrorHandler for a handler that takes a context.
	SetWatchErrorHandlerWithContext(handler WatchErrorHandlerWithContext) error
	// SetTransform has each object pass through handler, once and on the
	// goroutine of Run, before it is stored. It fails once the informer has started.
	SetTransform(handler TransformFunc) error
	// IsStopped reports whether the informer has run and ended.
	IsStopped() bool
	shardSetting
}

// A SharedIndexInformer is a SharedInformer whose store has indexes.
type SharedIndexInformer interface {
	SharedInformer
	// AddIndexers adds indexes to the store. It fails once the informer has stopped.
	AddIndexers(indexers Indexers) error
	// GetIndexer returns the same store as GetStore.
	GetIndexer() Indexer

	addedMethods
}

// NewSharedInformer is NewSharedIndexInformer with no indexers.
func NewSharedInformer(lw ListerWatcher, exampleObject runtime.Object, defaultEventHandlerResyncPeriod time.Duration) SharedInformer {
	return NewSharedIndexInformer(lw, exampleObject, defaultEventHandlerResyncPeriod, make(Indexers))
}

// NewSharedIndexInformer is NewSharedIndexInformerWithOptions with a resync period and indexers.
func NewSharedIndexInformer(lw ListerWatcher, exampleObject runtime.Object, defaultEventHandlerResyncPeriod time.Duration, indexers Indexers) SharedIndexInformer {
	options := SharedIndexInformerOptions{Indexers: indexers, ResyncPeriod: defaultEventHandlerResyncPeriod}
	return NewSharedIndexInformerWithOptions(lw, exampleObject, options)
}
