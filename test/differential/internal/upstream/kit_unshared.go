package upstream

import (
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/differential/internal/subject"
)

// NewUnshared needs Indexers that are not nil.
func (Kit) NewUnshared(o subject.Options, handler subject.Handler) subject.Informer {
	options := cache.InformerOptions{
		ListerWatcher:   shardedSource(o),
		ObjectType:      o.Type,
		Handler:         handler,
		ResyncPeriod:    o.Resync,
		MinWatchTimeout: o.MinWatchTimeout,
		Indexers:        indexers(o.Indexers),
		Transform:       o.Transform,
	}
	laterInformerOptions(&options, o)
	informerPolicy(&options, o.Policy)
	store, controller := cache.NewInformerWithOptions(options)
	return unshared{controller, store.(cache.Indexer)}
}

func (Kit) NewController(o subject.Options, queue subject.Queue, handler subject.Handler) subject.Informer {
	store := cache.NewIndexer(cache.DeletionHandlingMetaNamespaceKeyFunc, indexers(o.Indexers))
	config := &cache.Config{
		ListerWatcher:                shardedSource(o),
		ObjectType:                   o.Type,
		ObjectDescription:            o.Description,
		FullResyncPeriod:             o.Resync,
		ShouldResync:                 o.ShouldResync,
		MinWatchTimeout:              o.MinWatchTimeout,
		WatchListPageSize:            o.WatchListPageSize,
		WatchErrorHandlerWithContext: errorHandler(o),
		Process: func(popped any, initial bool) error {
			for _, delta := range popped.(cache.Deltas) {
				process(delta, initial, store, handler)
			}
			return nil
		},
	}
	if queue == subject.DeltaFIFO {
		config.Queue = cache.NewDeltaFIFOWithOptions(cache.DeltaFIFOOptions{KnownObjects: store, Transformer: o.Transform})
	} else {
		config.Queue = cache.NewRealFIFO(cache.MetaNamespaceKeyFunc, store, o.Transform)
	}
	configPolicy(config, o.Policy)
	return unshared{cache.New(config), store}
}

func process(delta cache.Delta, initial bool, store cache.Store, handler subject.Handler) {
	if delta.Type == cache.Deleted {
		must(store.Delete(delta.Object))
		handler.OnDelete(delta.Object)
		return
	}
	old, known, err := store.Get(delta.Object)
	must(err)
	must(store.Update(delta.Object))
	if known {
		handler.OnUpdate(old, delta.Object)
	} else {
		handler.OnAdd(delta.Object, initial)
	}
}

type unshared struct {
	cache.Controller
	store cache.Indexer
}

func (u unshared) Indexer() subject.Indexer { return u.store }

func (u unshared) Checker() (string, <-chan struct{}) { return checkerOf(u) }
