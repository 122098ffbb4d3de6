//go:build !before_v36

package cache

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"

	"example.com/reinform/internal/compat"
)

// InformerOptions describes an informer with one handler. ListerWatcher,
// ObjectType and Handler are required.
type InformerOptions struct {
	// Logger is for the queue, and defaults to klog.Background. The reflector logs to
	// that of Run's context.
	Logger *klog.Logger
	// ListerWatcher lists and watches the objects.
	ListerWatcher ListerWatcher
	// ObjectType is an example of the objects that a watch may bring.
	ObjectType runtime.Object
	// Handler is called in order on the goroutine of Run, after the store has
	// changed. While it runs, the store stands still.
	Handler ResourceEventHandler
	// ResyncPeriod is the time between updates for every object, changed or not, as
	// for checking an outside system again. They ask the server nothing. Zero means never.
	ResyncPeriod time.Duration
	// MinWatchTimeout is the least timeout that a watch asks for. Zero, and any value
	// below five minutes, means five minutes.
	MinWatchTimeout time.Duration
	// Indexers index the store, which is then an Indexer.
	Indexers Indexers
	// Transform is applied once to each object before it is stored.
	Transform TransformFunc
	// Identifier labels the informer's metrics. Without one it publishes none.
	Identifier InformerNameAndResource
	// InformerMetricsProvider stands in for the one given to SetInformerMetricsProvider.
	InformerMetricsProvider InformerMetricsProvider
	// PagePolicy bounds the replies to lists. A wrong one is reported as a failed list.
	PagePolicy PagePolicy
}

func (o *InformerOptions) storeMetrics() StoreOption {
	return WithStoreMetrics(o.Identifier, o.InformerMetricsProvider)
}

func newInformerQueue(g compat.Queueing, options InformerOptions, store Store) deltaQueue {
	if !g.InOrder {
		return NewDeltaFIFOWithOptions(DeltaFIFOOptions{
			Name:                  fmt.Sprintf("DeltaFIFO %T", options.ObjectType),
			Logger:                options.Logger,
			Transformer:           options.Transform,
			KnownObjects:          store,
			EmitDeltaTypeReplaced: true,
		})
	}
	fifo := RealFIFOOptions{
		Name:                  fmt.Sprintf("RealFIFO %T", options.ObjectType),
		Logger:                options.Logger,
		Transformer:           options.Transform,
		Identifier:            options.Identifier,
		MetricsProvider:       options.InformerMetricsProvider,
		AtomicEvents:          g.Atomic,
		EmitDeltaTypeBookmark: g.Atomic,
		UnlockWhileProcessing: g.Unlocked,
	}
	if !g.Atomic {
		fifo.KnownObjects = store
	}
	return NewRealFIFOWithOptions(fifo)
}
