//go:build !before_v37

package cache

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/klog/v2"
)

// MutationCache lays the results of a controller's own writes over a store that
// has not seen them yet. It is safe for concurrent use. A write may be forgotten
// at any time, so a read gives a state that once held, not always the latest.
// From client-go v0.37 on, event handlers make it more exact by calling
// OnAddOrUpdate and OnDelete.
type MutationCache interface {
	// GetByKey returns the later of the stored and the written object.
	GetByKey(key string) (any, bool, error)
	// ByIndex does the same for each object in an index. It needs an indexer.
	ByIndex(indexName, indexKey string) ([]any, error)
	// Mutation records an object that the server returned from a write.
	Mutation(any)
	// OnAddOrUpdate, called from an event handler, drops a write that the store
	// has caught up with.
	OnAddOrUpdate(obj runtime.Object)
	// OnDelete, called from an event handler, drops the writes to a deleted
	// object, and has those that are recorded late ignored.
	OnDelete(obj runtime.Object)

	// internal keeps other packages from implementing the interface.
	internal()
}

// MutationCacheOptions configures a [MutationCache]. The zero value is valid.
type MutationCacheOptions struct {
	// Indexer serves ByIndex, which fails without it.
	Indexer Indexer

	// TTL is how long a write is kept. The default is 5 minutes.
	TTL time.Duration

	// IncludeAdds also returns written objects that the store lacks. One that has been
	// deleted since is then returned until its TTL is over, unless an event handler
	// calls OnDelete.
	IncludeAdds bool

	// MaxCacheSize is how many writes are kept, by last use. The default is 100.
	MaxCacheSize int
}

// NewIntegerResourceVersionMutationCacheWithOptions returns a MutationCache over
// backingCache. Resource versions must be increasing integers; comparing any
// other panics.
func NewIntegerResourceVersionMutationCacheWithOptions(logger klog.Logger, backingCache Store, options MutationCacheOptions) MutationCache {
	return &mutationOverlay{
		logger:      logger,
		store:       backingCache,
		indexer:     options.Indexer,
		ttl:         cmp.Or(options.TTL, 5*time.Minute),
		includeAdds: options.IncludeAdds,
		recent:      utilcache.NewLRUExpireCache(cmp.Or(options.MaxCacheSize, defaultMutationCacheSize)),
	}
}

// NewIntegerResourceVersionMutationCache is short for
// [NewIntegerResourceVersionMutationCacheWithOptions] with the default size.
func NewIntegerResourceVersionMutationCache(logger klog.Logger, backingCache Store, indexer Indexer, ttl time.Duration, includeAdds bool) MutationCache {
	options := MutationCacheOptions{Indexer: indexer, TTL: ttl, IncludeAdds: includeAdds}
	return NewIntegerResourceVersionMutationCacheWithOptions(logger, backingCache, options)
}

func (c *mutationOverlay) OnAddOrUpdate(obj runtime.Object) {
	if key, ok := c.keyOrReport(obj); ok {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.latest(key, obj)
	}
}

func (c *mutationOverlay) OnDelete(obj runtime.Object) {
	deleted, err := meta.Accessor(obj)
	if err != nil {
		return
	}
	mark := &deletionMark{}
	mark.UID, mark.ResourceVersion = deleted.GetUID(), deleted.GetResourceVersion()
	key := MetaObjectToName(deleted).String()

	c.mu.Lock()
	defer c.mu.Unlock()
	recorded := c.recentVersioned(key)
	// A later object of the same name is not the one that was deleted.
	if recorded == nil || compareIntegerVersions(mark, recorded) >= 0 || haveSameUID(mark, recorded) {
		c.recent.Add(key, mark, c.ttl)
	}
}

func (c *mutationOverlay) internal() {}
