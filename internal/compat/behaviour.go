package compat

import (
	"context"

	"k8s.io/utils/clock"
	"k8s.io/utils/trace"
)

const (
	// HasAtomicGate says that AtomicGate exists. Without it, it counts as off.
	HasAtomicGate = sinceV36
	// StoresGetBookmarks says that a reflector passes bookmarks to a store that has the method.
	StoresGetBookmarks = sinceV36
	// TablesAlwaysRefused says that a reflector refuses a Table in any reply.
	// Otherwise it does so only among the initial events of a streaming list.
	TablesAlwaysRefused = sinceV36
	// DoubtsOrderOfAdds says that a watch from no exact resourceVersion moves the
	// reflector's only from its first event that is not an add.
	DoubtsOrderOfAdds = sinceV36
	// BackoffResetsOnSchedule says that the backoff's reset interval counts from
	// the last reset. Otherwise it counts from the last wait.
	BackoffResetsOnSchedule = sinceV36
	// RemovedHandlersNeverSync says so of a handler that is removed before its
	// informer syncs. Otherwise it counts as synced once the informer is.
	RemovedHandlersNeverSync = sinceV36
	// FakeExpirationReportsOnlyExpiry says that the Delete of a NewFakeExpirationStore
	// is a plain one. Otherwise it acts as an expiry does.
	FakeExpirationReportsOnlyExpiry = sinceV36
	// EmptyTransactionIsSilent says so of a store's transaction. Otherwise it is traced as slow.
	EmptyTransactionIsSilent = sinceV36
	// TracesSlowHandlers says that a slow callback behind a long backlog is logged.
	TracesSlowHandlers = sinceV36

	// StoreMetricsDefaultToGlobal says that a store which is given no metrics
	// provider uses the global one. Otherwise it publishes nothing.
	StoreMetricsDefaultToGlobal = sinceV37

	// BatchesRepeatKeys says that RealFIFO.PopBatch may put several changes of
	// one object in a batch. Otherwise a batch ends before the second.
	BatchesRepeatKeys = sinceV38
	// ResyncErrorHasCause says that the error of a failed RealFIFO.Resync wraps
	// its cause. Otherwise it wraps nil.
	ResyncErrorHasCause = sinceV38
	// StoreVersionMetricIsLazy says that a store's resourceVersion gauge is made
	// when it is first set. Otherwise it is made with the store.
	StoreVersionMetricIsLazy = sinceV38
	// MutationOutlivesIndexEntry says that MutationCache.ByIndex returns a
	// mutation whose object left the indexer during the call.
	MutationOutlivesIndexEntry = sinceV38
)

// PagerCrashContext returns the context whose logger reports a panic of a pager's page function.
func PagerCrashContext(ctx context.Context) context.Context {
	if sinceV37 {
		return ctx
	}
	return context.Background()
}

// ListedFields returns the fields of the first trace step of a reflector's list.
func ListedFields(err error, count int) []trace.Field {
	fields := []trace.Field{{Key: "error", Value: err}}
	if sinceV37 {
		fields = append(fields, trace.Field{Key: "count", Value: count})
	}
	return fields
}

// RelistClock returns the clock on which a reflector waits before it lists again. Users' tests rely on it.
func RelistClock(reflectors clock.Clock) clock.Clock {
	if sinceV36 {
		return clock.RealClock{}
	}
	return reflectors
}
