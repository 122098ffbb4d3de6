//go:build before_v37

package cache

import (
	"time"

	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/klog/v2"
)

type MutationCache interface {
	GetByKey(key string) (any, bool, error)
	ByIndex(indexName, indexKey string) ([]any, error)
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
