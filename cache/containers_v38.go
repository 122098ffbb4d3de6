//go:build clientgo_v38

package cache

// How the queues, metrics and mutation cache behave from client-go v0.38 on.
const (
	// RealFIFO.PopBatch may put several changes of one object in a batch.
	batchesRepeatKeys = true
	// The error of a failed RealFIFO.Resync wraps its cause.
	resyncErrorHasCause = true
	// A store's version gauge is made when it is first set.
	storeVersionMetricIsLazy = true
	// MutationCache.ByIndex offers a mutation whose object left the indexer during the call.
	mutationOutlivesIndexEntry = true
)
