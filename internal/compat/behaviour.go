package compat

import (
	"context"

	"k8s.io/utils/trace"
)

const (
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
