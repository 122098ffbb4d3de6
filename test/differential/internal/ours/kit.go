// Code generated from ../upstream/kit.go by go generate. DO NOT EDIT.

package ours

import (
	"context"

	"example.com/reinform/cache"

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
		Name:            o.Name,
		TypeDescription: o.Description,
		ResyncPeriod:    o.Resync,
		MinWatchTimeout: o.MinWatchTimeout,
	}
	laterReflectorOptions(&options, o)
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

func must(err error) {
	if err != nil {
		panic(err)
	}
}
