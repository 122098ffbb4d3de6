//go:build before_v37

package cache

import (
	"time"

	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/klog/v2"
)

// MutationCache lays the results of a controller's own writes over a store that
// has not seen them yet. It is safe for concurrent use. A write may be forgotten
// at any time, so a read gives a state that once held, not always the latest.
type MutationCache interface {
	// GetByKey returns the later of the stored and the written object.
	GetByKey(key string) (any, bool, error)
	// ByIndex does the same for each object in an index. It needs an indexer.
	ByIndex(indexName, indexKey string) ([]any, error)
	// Mutation records an object that the server returned from a write.
	Mutation(any)
}

// NewIntegerResourceVersionMutationCache returns a MutationCache that keeps up
// to 100 writes, each for ttl. Resource versions must be increasing integers;
// comparing any other panics. indexer may be nil. With includeAdds, an object
// that backingCache lacks is returned too, even if it has since been deleted.
func NewIntegerResourceVersionMutationCache(logger klog.Logger, backingCache Store, indexer Indexer, ttl time.Duration, includeAdds bool) MutationCache {
	return &mutationOverlay{
		logger: logger, store: backingCache, indexer: indexer, ttl: ttl, includeAdds: includeAdds,
		recent: utilcache.NewLRUExpireCache(defaultMutationCacheSize),
	}
}
