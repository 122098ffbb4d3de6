package cache

import (
	"context"
	"path"
	"runtime"
	"time"

	"k8s.io/apimachinery/pkg/util/naming"
	"k8s.io/utils/clock"

	"example.com/reinform/reflector"
)

// A Reflector keeps a store current with one collection on a server. It gives the store a whole
// list through Replace, and then each change that a watch brings. When a watch cannot be resumed,
// it lists again. Make one with NewReflectorWithOptions.
//
// Its methods:
//
//   - RunWithContext(ctx) and Run(stopCh) list and watch until they are stopped. They log each
//     failure and try again after a backoff.
//   - ListAndWatchWithContext(ctx) and ListAndWatch(stopCh) list once, and watch until they are
//     stopped or a relist is needed. They return an error only if the list failed or a watch could
//     not be opened.
//   - LastSyncResourceVersion() is the last resourceVersion seen. It is not in step with the store.
//   - Name() and TypeDescription() are for logs.
//
// Its fields, to be set before it runs:
//
//   - ShouldResync, if set, is asked at each resync period whether to call the store's Resync.
//   - MaxInternalErrorRetryDuration is for how long a watch that ends in internal errors is resumed
//     without a relist.
//   - WatchListPageSize is the limit of list requests. It makes relists read from etcd, and does
//     not bound a first list; a PagePolicy is the better choice. With zero, a relist sends no
//     limit, so that the server's watch cache can answer it.
type Reflector = reflector.Reflector

// A PagePolicy bounds the replies to lists. The zero value sends the requests that client-go sends.
//
//   - Size is the number of items per page. With it, every list and relist is a consistent read in
//     pages, the one kind for which all API servers honour a limit.
//   - MinSize, if set, makes a page that times out, is too large or is cut off halve the size, down to this.
//   - PreferStream tries a streaming list first, and pages only if that fails.
//
// Its method Validate returns an error that names a wrong field.
type PagePolicy = reflector.PagePolicy

// VeryShortWatchError reports a watch that closed within a second and sent nothing. Its field Name
// is the reflector's.
type VeryShortWatchError = reflector.VeryShortWatchError

// RetryWithDeadline limits for how long a run of errors is retried. After(err) records the outcome
// of an attempt, and ShouldRetry() reports whether the run is still within its limit.
type RetryWithDeadline = reflector.RetryWithDeadline

// ReflectorStore is the part of a Store that a Reflector needs. Resync is called
// on a goroutine of its own, and all else in order on the reflector's.
type ReflectorStore interface {
	// Add gets the object of an Added event.
	Add(obj any) error
	// Update gets the object of a Modified event.
	Update(obj any) error
	// Delete gets the object of a Deleted event, in its last state.
	Delete(obj any) error
	// Replace gets a complete list, which it may keep, and the list's resourceVersion.
	Replace([]any, string) error
	// Resync is called at each resync period. A plain store does nothing.
	Resync() error
}

// TransformingStore is implemented by a ReflectorStore that transforms its
// objects. A reflector then shrinks streamed objects as they come. Unless the
// store is a queue of this package, Replace gets them transformed already.
type TransformingStore interface {
	ReflectorStore
	Transformer() TransformFunc
}

// ResourceVersionUpdater is implemented by a ReflectorStore that wants the
// resourceVersion after each watch event, bookmarks included.
type ResourceVersionUpdater interface {
	// UpdateResourceVersion is called once the store has had the event.
	UpdateResourceVersion(resourceVersion string)
}

// A WatchErrorHandler is called when a list fails or a watch cannot be opened.
// It runs on the reflector's goroutine, which then backs off and tries again,
// so it should return quickly. The default is DefaultWatchErrorHandler.
type WatchErrorHandler func(r *Reflector, err error)

// WatchErrorHandlerWithContext is a WatchErrorHandler that gets the context of Run.
type WatchErrorHandlerWithContext func(ctx context.Context, r *Reflector, err error)

func (h WatchErrorHandler) withContext() WatchErrorHandlerWithContext {
	return func(_ context.Context, r *Reflector, err error) { h(r, err) }
}

// DefaultWatchErrorHandler logs err. Faults that every watch meets are logged
// at a higher verbosity, or not at all.
func DefaultWatchErrorHandler(ctx context.Context, r *Reflector, err error) {
	reflector.LogWatchError(ctx, r, err)
}

// NewReflectorWithOptions returns a reflector from lw to store. Unless
// expectedType is nil, watch events with another type of object are dropped.
// An unstructured expectedType with an apiVersion and kind fixes those too. With
// a resync period, the store's Resync is called that often, unless ShouldResync
// says no. It starts nothing.
func NewReflectorWithOptions(lw ListerWatcher, expectedType any, store ReflectorStore, options ReflectorOptions) *Reflector {
	if options.Name == "" {
		options.Name = callSite()
	}
	logger, backoff := options.loggerAndBackoff()
	monitor := reflector.NewMonitor()
	return reflector.New(lw, expectedType, sinkFor(store), reflector.Options{
		Name:            options.Name,
		TypeDescription: options.TypeDescription,
		Logger:          logger,
		Clock:           options.Clock,
		Backoff:         backoff,
		ResyncPeriod:    options.ResyncPeriod,
		MinWatchTimeout: options.MinWatchTimeout,
		PagePolicy:      options.PagePolicy,
		ReportTo:        monitor,
		OnRun:           listedAs(bareReflector{monitor, store}),
	})
}

// NewReflector is NewReflectorWithOptions with only a resync period.
func NewReflector(lw ListerWatcher, expectedType any, store ReflectorStore, resyncPeriod time.Duration) *Reflector {
	return NewNamedReflector("", lw, expectedType, store, resyncPeriod)
}

// NewNamedReflector is NewReflector with a name.
func NewNamedReflector(name string, lw ListerWatcher, expectedType any, store ReflectorStore, resyncPeriod time.Duration) *Reflector {
	return NewReflectorWithOptions(lw, expectedType, store, ReflectorOptions{ResyncPeriod: resyncPeriod, Name: name})
}

// NewNamespaceKeyedIndexerAndReflector returns an indexer with a NamespaceIndex, and a reflector that fills it.
func NewNamespaceKeyedIndexerAndReflector(lw ListerWatcher, expectedType any, resyncPeriod time.Duration) (indexer Indexer, reflector *Reflector) {
	store := newCache(MetaNamespaceKeyFunc, Indexers{NamespaceIndex: MetaNamespaceIndexFunc})
	return store, NewReflector(lw, expectedType, store, resyncPeriod)
}

// NewRetryWithDeadline allows retries for maxRetryDuration from the first error
// for which isRetryable is true. A gap of minResetPeriod starts a new run.
func NewRetryWithDeadline(maxRetryDuration, minResetPeriod time.Duration, isRetryable func(error) bool, clock clock.Clock) RetryWithDeadline {
	return reflector.NewRetryWithDeadline(maxRetryDuration, minResetPeriod, isRetryable, clock)
}

// callSite returns the nearest file:line outside this package, wherever that was put.
func callSite() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return naming.GetNameFromCallsite(path.Dir(thisFile) + "/")
}
