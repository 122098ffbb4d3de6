// Code generated from ../upstream/kit.go by go generate. DO NOT EDIT.

package ours

import (
	"context"

	"example.com/reinform/cache"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"example.com/reinform/test/differential/internal/subject"
)

// Kit implements subject.Kit, which documents its methods.
type Kit struct{}

func (Kit) NewStore(key func(any) (string, error)) subject.Store { return cache.NewStore(key) }

func (Kit) Tombstone(obj any) (string, any, bool) {
	tombstone, ok := obj.(cache.DeletedFinalStateUnknown)
	return tombstone.Key, tombstone.Obj, ok
}

func (Kit) WaitForCacheSync(stop <-chan struct{}, synced func() bool) bool {
	return cache.WaitForCacheSync(stop, synced)
}

func (Kit) NewReflector(o subject.Options, sink subject.Sink) subject.Reflector {
	options := cache.ReflectorOptions{
		Logger:          o.Logger,
		Name:            o.Name,
		TypeDescription: o.Description,
		ResyncPeriod:    o.Resync,
		MinWatchTimeout: o.MinWatchTimeout,
		Backoff:         o.Backoff,
	}
	reflectorPolicy(&options, o.Policy)
	if o.Transform != nil {
		sink = transformingSink{sink, o.Transform}
	}
	r := cache.NewReflectorWithOptions(shardedSource(o), o.Type, sink, options)
	r.ShouldResync = o.ShouldResync
	r.WatchListPageSize = o.WatchListPageSize
	r.MaxInternalErrorRetryDuration = o.RetryInternalErrors
	return r
}

// transformingSink is a TransformingStore. The sink inside must apply the transform itself.
type transformingSink struct {
	subject.Sink
	transform cache.TransformFunc
}

func (s transformingSink) Transformer() cache.TransformFunc { return s.transform }

func indexers(functions subject.Indexers) cache.Indexers {
	if functions == nil {
		return nil
	}
	converted := cache.Indexers{}
	for name, function := range functions {
		converted[name] = function
	}
	return converted
}

func errorHandler(o subject.Options) cache.WatchErrorHandlerWithContext {
	if o.OnError == nil {
		return nil
	}
	return func(ctx context.Context, r *cache.Reflector, err error) {
		o.OnError(err)
		cache.DefaultWatchErrorHandler(ctx, r, err)
	}
}

// metrics takes the one informer name from whichever informer had it.
func metrics(o subject.Options) (cache.InformerNameAndResource, cache.InformerMetricsProvider) {
	if o.Metrics == nil {
		return cache.InformerNameAndResource{}, nil
	}
	cache.ResetInformerNamesForTesting()
	name, err := cache.NewInformerName("measured")
	must(err)
	return name.WithResource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}), provider{o.Metrics}
}

type provider struct{ subject.Metrics }

func (p provider) NewQueuedItemMetric(id cache.InformerNameAndResource) cache.GaugeMetric {
	return p.New("queued", id.Name())
}

func (p provider) NewProcessingLatencyMetric(id cache.InformerNameAndResource) cache.HistogramMetric {
	return p.New("latency", id.Name())
}

func (p provider) NewStoreResourceVersionMetric(id cache.InformerNameAndResource) cache.GaugeMetric {
	return p.New("version", id.Name())
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
