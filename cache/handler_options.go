package cache

import (
	"time"

	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
)

// A ResourceEventHandlerRegistration stands for one handler on one informer. It
// tells whether the handler has synced, and that informer's RemoveEventHandler takes it.
type ResourceEventHandlerRegistration interface {
	// HasSynced reports whether the informer has synced and the handler has
	// returned from every add of its initial list.
	HasSynced() bool
	syncChecking
}

// HandlerOptions configures one handler. Every field may be left out.
type HandlerOptions struct {
	// Logger stands in for klog.Background().
	Logger *klog.Logger

	// ResyncPeriod asks for an update for every object at this interval, or
	// never if it is zero. The default is the informer's. It is rounded up to a
	// second and to the informer's own period, which only a handler added before
	// Run can shorten. An informer without a period never resyncs.
	ResyncPeriod *time.Duration

	// Coalesce keeps only the latest waiting change of each key, so that the
	// backlog is bounded by the number of objects. The old object of an update
	// is the last state that this handler saw. Nothing is merged across a delete,
	// so an update before it and an add after it still arrive, and a handler that
	// filters sees every object leave. The exception is an object that came and
	// went while the handler was behind, of which it never hears.
	Coalesce bool

	// Scope limits the handler to the objects that have a value in one of the
	// informer's indexes, which must exist. The handler then costs, and holds,
	// nothing for any other object. An object that enters the scope is an add,
	// and one that leaves is a delete of its last state in the scope. Initial
	// adds and resyncs cover the scope alone.
	//
	// An informer that is not this package's, or a wrapper that drops options,
	// would ignore the field and deliver everything. With a scope,
	// [AddContextEventHandlerWithOptions] fails for those and delivers nothing.
	Scope Scope

	// Name stands for the handler in [StatusOf], sync checks and logs. The default
	// is made from its functions or type.
	Name string

	// Receipt is set by [AddContextEventHandlerWithOptions] if there is a Scope, to
	// learn whether that was applied. A wrapper passes it on with the other options.
	Receipt *scopeReceipt
}

// logger returns the handler's logger, which names it if the options do.
func (o *HandlerOptions) logger() klog.Logger {
	logger := ptr.Deref(o.Logger, klog.Background())
	if o.Name != "" {
		logger = logger.WithValues("handler", o.Name)
	}
	if o.Scope != (Scope{}) {
		logger = logger.WithValues("scope", o.Scope)
	}
	return logger
}
