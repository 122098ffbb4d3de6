//go:build since_v38

package cache

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/sharding"

	"example.com/reinform/listwatch"
)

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
	// ShardSelector restricts the informer to one shard, as NewShardedListWatch does.
	ShardSelector sharding.Selector

	// PagePolicy bounds the replies to lists. A wrong one is reported as a failed list.
	PagePolicy PagePolicy
	// KeyFunc stands in for MetaNamespaceKeyFunc. It gets objects as the
	// transform left them, and never a tombstone.
	KeyFunc KeyFunc
	// Filter says which objects are stored, as the transform left them. One that
	// stops passing is deleted. It is called on the goroutine of Run.
	Filter func(obj any) bool
}

// releaseMethods is what SharedInformer has from client-go v0.38 on.
type releaseMethods interface {
	// SetShardSelector restricts the informer to one shard, as
	// NewShardedListWatch does. It fails once the informer has started.
	SetShardSelector(selector sharding.Selector) error
}

// source returns what the informer lists and watches.
func (o *SharedIndexInformerOptions) source(lw ListerWatcher) ListerWatcher {
	return listwatch.Sharded(lw, o.ShardSelector)
}

func (s *sharedIndexInformer) SetShardSelector(selector sharding.Selector) error {
	return s.beforeStart(func() { s.options.ShardSelector = selector })
}

// NewShardedListWatch returns the part of lw that selector picks. It asks the
// server to select, and does so itself where the server has not.
func NewShardedListWatch(lw ListerWatcher, selector sharding.Selector) ListerWatcher {
	return listwatch.Sharded(lw, selector)
}

// GVRSyncResult is a SyncResult for informers that are known by their resource.
type GVRSyncResult struct {
	// Err is nil if all synced, and otherwise why the wait ended.
	Err    error
	Synced map[schema.GroupVersionResource]bool
}

// AsError returns nil if Err is nil, and otherwise wraps it and names the unsynced informers.
func (c GVRSyncResult) AsError() error { return syncFailure(c.Synced, c.Err) }
