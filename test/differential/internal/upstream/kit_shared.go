package upstream

import (
	"time"

	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"example.com/reinform/test/differential/internal/subject"
)

func (Kit) NewShared(o subject.Options) subject.Shared {
	options := cache.SharedIndexInformerOptions{
		ResyncPeriod:      o.Resync,
		Indexers:          indexers(o.Indexers),
		ObjectDescription: o.Description,
	}
	laterSharedOptions(&options, o)
	if !o.UseSetters {
		sharedPolicy(&options, o.Policy)
		shardOption(&options, o.Shard)
	}
	informer := cache.NewSharedIndexInformerWithOptions(o.Source, o.Type, options)
	if o.UseSetters {
		must(setPolicy(informer, o.Policy))
		must(setShard(informer, o.Shard))
	}
	if o.Transform != nil {
		must(informer.SetTransform(o.Transform))
	}
	if o.OnError != nil {
		must(informer.SetWatchErrorHandlerWithContext(errorHandler(o)))
	}
	return shared{informer}
}

type shared struct{ cache.SharedIndexInformer }

func (s shared) Indexer() subject.Indexer { return s.GetIndexer() }

func (s shared) Checker() (string, <-chan struct{}) { return checkerOf(s) }

func (s shared) AddHandler(handler subject.Handler, resync *time.Duration, logger *klog.Logger) (subject.Registration, error) {
	var registration cache.ResourceEventHandlerRegistration
	var err error
	switch {
	case logger != nil:
		registration, err = s.AddEventHandlerWithOptions(handler, cache.HandlerOptions{Logger: logger, ResyncPeriod: resync})
	case resync != nil:
		registration, err = s.AddEventHandlerWithResyncPeriod(handler, *resync)
	default:
		registration, err = s.AddEventHandler(handler)
	}
	return registration, err
}

func (s shared) RemoveHandler(registration subject.Registration) error {
	return s.RemoveEventHandler(registration.(cache.ResourceEventHandlerRegistration))
}

func (s shared) AddIndexers(functions subject.Indexers) error {
	return s.SharedIndexInformer.AddIndexers(indexers(functions))
}

func (s shared) Reconfigure() []error {
	return []error{s.SetTransform(nil), s.SetWatchErrorHandler(nil), s.SetWatchErrorHandlerWithContext(nil), setShard(s.SharedIndexInformer, nil)}
}

func (s shared) HasStarted() bool {
	return s.SharedIndexInformer.(interface{ HasStarted() bool }).HasStarted()
}

func (s shared) ControllerState() (bool, string) {
	return s.GetController().HasSynced(), s.GetController().LastSyncResourceVersion()
}
