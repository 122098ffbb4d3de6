//go:build !clientgo_v38

package cache

// How the queues, metrics and mutation cache behave up to client-go v0.37.
const (
	// RealFIFO.PopBatch ends a batch before a second change of one object.
	batchesRepeatKeys = false
	// The error of a failed RealFIFO.Resync wraps nil in place of its cause.
	resyncErrorHasCause = false
	// A store's version gauge is made with the store.
	storeVersionMetricIsLazy = false
	// MutationCache.ByIndex omits a mutation whose object left the indexer during the call.
	mutationOutlivesIndexEntry = false
)
