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
	// is the last that this handler saw. It gets a delete for every object that
	// it knows, and a delete followed by an add stays two events. It never hears
	// of an object that came and went while it was behind.
	Coalesce bool
}
