//go:build !before_v36 && !since_v38

package cache

import "time"

// SharedIndexInformerOptions configures a shared informer. Every field may be left out.
type SharedIndexInformerOptions struct {
	// ResyncPeriod is the default for handlers, and how often the informer looks
	// for handlers that are due. Zero means that it never resyncs.
	ResyncPeriod time.Duration
	// Indexers index the store.
	Indexers Indexers
	// ObjectDescription names the objects in logs and errors.
	ObjectDescription string
	// Identifier labels the informer's metrics. Without one it publishes none.
	Identifier InformerNameAndResource
	// InformerMetricsProvider stands in for the one given to SetInformerMetricsProvider.
	InformerMetricsProvider InformerMetricsProvider

	// PagePolicy bounds the replies to lists. A wrong one is reported as a failed list.
	PagePolicy PagePolicy
	// KeyFunc stands in for MetaNamespaceKeyFunc. It gets objects as the
	// transform left them, and never a tombstone.
	KeyFunc KeyFunc
	// Filter says which objects are stored, as the transform left them. One that
	// stops passing is deleted. It is called on the goroutine of Run.
	Filter func(obj any) bool
}

type shardSetting interface{}

// source returns what the informer lists and watches.
func (*SharedIndexInformerOptions) source(lw ListerWatcher) ListerWatcher { return lw }
