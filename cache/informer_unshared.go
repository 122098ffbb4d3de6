package cache

import (
	"context"

	"example.com/reinform/internal/compat"
	"example.com/reinform/reflector"
)

// NewInformerWithOptions returns a store, and a controller that keeps it current
// and calls the handler while it runs. Only read the store: a write makes the
// handler's events wrong.
func NewInformerWithOptions(options InformerOptions) (Store, Controller) {
	if options.Indexers == nil {
		options.Indexers = Indexers{}
	}
	return newUnsharedInformer(options)
}

// An unsharedInformer is what a controller has besides, if it keeps a store of this package current.
type unsharedInformer struct {
	sink  *queueSink
	tuner tuner
}

func (u *unsharedInformer) tune(ctx context.Context, config *Config, options *reflector.Options) {
	u.sink.tune(u.tuner.start(ctx, config.ListerWatcher, config.ObjectType, u.sink.consumer, options))
}

func newUnsharedInformer(options InformerOptions) (Indexer, Controller) {
	store := newCache(DeletionHandlingMetaNamespaceKeyFunc, options.Indexers, options.storeMetrics())
	gates := compat.InformerQueueing()
	queue := newInformerQueue(gates, options, store)
	sink := &queueSink{storeSink: storeSink{queue}, queue: queue, atomic: gates.Atomic, consumer: store}
	consumer := &deltaConsumer{store: store, handler: options.Handler, resyncQueued: &sink.resyncQueued}
	informer := &unsharedInformer{sink: sink}
	informer.tuner.init(options.ObjectType, kindOf(options.ObjectType, ""), options.PagePolicy)
	return store, &controller{sink: sink, informer: informer, monitor: reflector.NewMonitor(), config: Config{
		ListerWatcher:    options.ListerWatcher,
		Queue:            queue,
		Process:          func(obj any, initial bool) error { return consumer.each(obj.(Deltas), initial) },
		ProcessBatch:     consumer.together,
		ObjectType:       options.ObjectType,
		MinWatchTimeout:  options.MinWatchTimeout,
		FullResyncPeriod: options.ResyncPeriod,
	}}
}
