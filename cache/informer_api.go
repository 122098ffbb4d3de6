package cache

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
)

// A SharedInformer keeps a local store of one collection on an API server, and
// tells any number of handlers of each change to that store. A collection is one
// resource, perhaps narrowed by namespace, labels or fields.
//
// # The store
//
// The store is empty until Run, and from then on eventually consistent: while the
// informer runs and can reach the server, each object arrives at its latest state,
// and one that is deleted or leaves the collection is removed. The store may skip
// states of an object, but keeps their order. No order holds between objects. Each
// read sees the store at one moment.
//
// An object's key is "namespace/name", or "name" if it has no namespace.
// [MetaNamespaceKeyFunc] makes such a key and [SplitMetaNamespaceKey] takes it
// apart. The UID is no part of it, so a delete and a create can appear as one
// update. To tell, compare the UIDs of the old and the new object.
//
// # Handlers
//
// A handler that is added after Run first gets an add for each stored object. It
// then hears of every change until it is removed or the informer stops. It is
// called after the store and its indexes have changed, so they may already be
// further on. Its callbacks come one at a time and in the order of the changes, on
// a goroutine of the informer. Handlers do not wait for each other.
//
// A delete carries the object's last state, with the resourceVersion of the
// deletion. If only a relist revealed it, it is a [DeletedFinalStateUnknown].
//
// A handler should return quickly, and hand slow work to a queue such as those of
// k8s.io/client-go/util/workqueue. Nothing is dropped, so the backlog of a slow one
// grows without limit, unless it asks for Coalesce in [HandlerOptions]. Objects are
// shared, and must not be edited. The package comment says what a handler may call.
type SharedInformer interface {
	// AddEventHandler is AddEventHandlerWithOptions with no options: the handler has
	// the informer's resync period, and the global logger.
	AddEventHandler(handler ResourceEventHandler) (ResourceEventHandlerRegistration, error)
	// AddEventHandlerWithResyncPeriod is AddEventHandlerWithOptions with only a resync
	// period. Zero means no resyncs. A resync gives the handler an update for every
	// stored object, and asks the server nothing. It may come later than requested,
	// and never on an informer that was made without a period.
	AddEventHandlerWithResyncPeriod(handler ResourceEventHandler, resyncPeriod time.Duration) (ResourceEventHandlerRegistration, error)
	// AddEventHandlerWithOptions registers a handler. If the informer is running, the
	// handler first gets an add for each stored object. The registration tells when it
	// has had those, and is needed to remove it. It fails once the informer has stopped.
	AddEventHandlerWithOptions(handler ResourceEventHandler, options HandlerOptions) (ResourceEventHandlerRegistration, error)
	// RemoveEventHandler ends a registration and drops its backlog. It may be repeated,
	// from any goroutine. It does not wait for a callback under way; from client-go
	// v0.37 on, ShutDownEventHandler does.
	RemoveEventHandler(handle ResourceEventHandlerRegistration) error
	// GetStore returns the local store. Handlers do not hear of direct writes to it.
	GetStore() Store
	// GetController returns a view of the informer whose Run methods do nothing. New
	// code has no use for it, but a wrapper should pass it through: that is how
	// functions such as [StatusOf] find the informer.
	GetController() Controller
	// Run is RunWithContext until stopCh is closed, with the global logger.
	Run(stopCh <-chan struct{})
	// RunWithContext lists and watches until ctx ends, then waits for the callbacks
	// under way, and returns. It logs to the logger of ctx. An informer runs only once.
	RunWithContext(ctx context.Context)
	// HasSynced reports whether the store has held a complete list. That has nothing
	// to do with resyncs. Handlers may be behind: ask their registrations.
	HasSynced() bool
	syncChecking
	// LastSyncResourceVersion returns the last resourceVersion seen in a list or a
	// watch, or "" before the first. The store may not have reached it yet; see
	// [WaitForResourceVersion].
	LastSyncResourceVersion() string
	// SetWatchErrorHandler replaces [DefaultWatchErrorHandler], or the handler of an
	// earlier call. The handler hears of each failure to list or to open a watch, after
	// which the informer backs off and tries again. It is there to report, and should
	// return quickly. SetWatchErrorHandler fails once the informer has started.
	SetWatchErrorHandler(handler WatchErrorHandler) error
	// SetWatchErrorHandlerWithContext is SetWatchErrorHandler for a handler that takes a context.
	SetWatchErrorHandlerWithContext(handler WatchErrorHandlerWithContext) error
	// SetTransform has each object pass through handler, once and on the goroutine of
	// Run, before it is stored: usually to drop fields and save memory. See
	// [TransformFunc]. It fails once the informer has started.
	SetTransform(handler TransformFunc) error
	// IsStopped reports whether the informer has run and ended. It then takes no more
	// handlers, and cannot be started again.
	IsStopped() bool
	shardSetting
}

// A SharedIndexInformer is a SharedInformer whose store has indexes.
type SharedIndexInformer interface {
	SharedInformer
	// AddIndexers adds indexes to the store, before Run or during it. It fails if a
	// name is taken, and once the informer has stopped.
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
