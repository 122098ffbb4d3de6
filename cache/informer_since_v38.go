//go:build since_v38

package cache

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/sharding"

	"example.com/reinform/listwatch"
)

type SharedIndexInformerOptions struct {
	ResyncPeriod            time.Duration
	Indexers                Indexers
	ObjectDescription       string
	Identifier              InformerNameAndResource
	InformerMetricsProvider InformerMetricsProvider
	// ShardSelector restricts the informer to one shard, as [NewShardedListWatch] does.
	// Nil means all objects.
	ShardSelector sharding.Selector
	PagePolicy    PagePolicy
	KeyFunc       KeyFunc
	Filter        func(obj any) bool
}

// shardSetting is what SharedInformer has from client-go v0.38 on.
type shardSetting interface {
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
	Err error
	// Synced tells, by its resource, whether each informer synced.
	Synced map[schema.GroupVersionResource]bool
}

// AsError returns nil if Err is nil, and otherwise wraps it and names the unsynced informers.
func (c GVRSyncResult) AsError() error { return syncFailure(c.Synced, c.Err) }
