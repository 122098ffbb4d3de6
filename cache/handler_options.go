package cache

import (
	"time"

	"k8s.io/klog/v2"
)

// A ResourceEventHandlerRegistration stands for one handler on one informer.
type ResourceEventHandlerRegistration interface {
	// HasSynced reports whether the informer has synced and the handler has
	// returned from every add of its initial list.
	HasSynced() bool
	// HasSyncedChecker is HasSynced in a form that can be waited for.
	HasSyncedChecker() DoneChecker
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
}
