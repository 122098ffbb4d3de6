package cache

import (
	"example.com/reinform/internal/compat"
)

// NewInformerWithOptions returns a store, and a controller that keeps it current
// and calls the handler. Only the controller should write to the store.
func NewInformerWithOptions(options InformerOptions) (Store, Controller) {
	if options.Indexers == nil {
		options.Indexers = Indexers{}
	}
	return newUnsharedInformer(options)
}

func newUnsharedInformer(options InformerOptions) (Indexer, Controller) {
	store := newCache(DeletionHandlingMetaNamespaceKeyFunc, options.Indexers, options.storeMetrics())
	gates := compat.InformerQueueing()
	queue := newInformerQueue(gates, options, store)
	sink := &queueSink{storeSink: storeSink{queue}, queue: queue, atomic: gates.Atomic, consumer: store}
	consumer := &deltaConsumer{store: store, handler: options.Handler, resyncQueued: &sink.resyncQueued}
	return store, &controller{sink: sink, config: Config{
		ListerWatcher:    options.ListerWatcher,
		Queue:            queue,
		Process:          func(obj any, initial bool) error { return consumer.each(obj.(Deltas), initial) },
		ProcessBatch:     consumer.together,
		ObjectType:       options.ObjectType,
		MinWatchTimeout:  options.MinWatchTimeout,
		FullResyncPeriod: options.ResyncPeriod,
		PagePolicy:       options.PagePolicy,
	}}
}
