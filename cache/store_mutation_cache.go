package cache

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	"example.com/reinform/internal/compat"
)

const defaultMutationCacheSize = 100

// ResourceVersionComparator orders objects by their resource versions.
type ResourceVersionComparator interface {
	CompareResourceVersion(lhs, rhs runtime.Object) int
}

// mutationOverlay implements MutationCache.
type mutationOverlay struct {
	logger      klog.Logger
	store       Store
	indexer     Indexer // may be nil
	ttl         time.Duration
	includeAdds bool

	mu     sync.Mutex                // makes each method one step on recent
	recent *utilcache.LRUExpireCache // by key: an object, or a *deletionMark
}

// deletionMark remembers the UID and last version of a deleted object.
type deletionMark struct{ metav1.PartialObjectMetadata }

func (c *mutationOverlay) GetByKey(key string) (any, bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	obj, exists, err := c.store.GetByKey(key)
	if err != nil {
		return nil, false, err
	}
	if !exists && c.includeAdds {
		obj, exists = c.recentObject(key)
	}
	if !exists {
		return nil, false, nil
	}
	obj, exists = c.latest(key, obj)
	return obj, exists, nil
}

func (c *mutationOverlay) ByIndex(indexName, indexKey string) ([]any, error) {
	if c.indexer == nil {
		return nil, errors.New("no indexer has been provided to the mutation cache")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	keys, err := c.indexer.IndexKeys(indexName, indexKey)
	if err != nil {
		return nil, err
	}
	var found []any
	answered := sets.New(keys...)
	for _, key := range keys {
		switch stored, exists, err := c.indexer.GetByKey(key); {
		case err != nil:
			return nil, err
		case exists:
			if obj, ok := c.latest(key, stored); ok {
				found = append(found, obj)
			}
		case compat.MutationOutlivesIndexEntry:
			answered.Delete(key)
		}
	}
	if c.includeAdds {
		found = append(found, c.recentByIndex(c.indexer.GetIndexers()[indexName], indexKey, answered)...)
	}
	return found, nil
}

// recentByIndex returns the mutations that indexFunc files under indexKey. It
// touches every entry from the oldest on, which keeps their order of eviction.
func (c *mutationOverlay) recentByIndex(indexFunc IndexFunc, indexKey string, except sets.Set[string]) (found []any) {
	for _, key := range c.recent.Keys() {
		obj, ok := c.recentObject(key.(string))
		if !ok || except.Has(key.(string)) {
			continue
		}
		if values, err := indexFunc(obj); err != nil {
			c.logger.V(4).Info("Unable to calculate an index entry for mutation cache entry", "key", key, "err", err)
		} else if slices.Contains(values, indexKey) {
			found = append(found, obj)
		}
	}
	return found
}

func (c *mutationOverlay) Mutation(obj any) {
	key, ok := c.keyOrReport(obj)
	if !ok {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if versioned, ok := obj.(runtime.Object); !ok || !c.isOutdated(key, versioned) {
		c.recent.Add(key, obj, c.ttl)
	}
}

// isOutdated reports whether a later state of obj, or its deletion, is on record.
func (c *mutationOverlay) isOutdated(key string, obj runtime.Object) bool {
	recorded := c.recentVersioned(key)
	if recorded == nil {
		return false
	}
	order := compareIntegerVersions(obj, recorded)
	if _, deleted := recorded.(*deletionMark); deleted {
		return order <= 0 || haveSameUID(obj, recorded)
	}
	return order < 0
}

// latest returns the later of stored and what is on record for key, or false if
// that is a deletion. A record that stored has caught up with is dropped.
func (c *mutationOverlay) latest(key string, stored any) (any, bool) {
	versioned, ok := stored.(runtime.Object)
	if !ok {
		return stored, true
	}
	recorded := c.recentVersioned(key)
	if recorded == nil {
		return stored, true
	}
	if compareIntegerVersions(versioned, recorded) >= 0 {
		c.recent.Remove(key)
		return stored, true
	}
	if _, deleted := recorded.(*deletionMark); deleted {
		return nil, false
	}
	return recorded, true
}

// recentObject returns the record for key, unless it is a deletion.
func (c *mutationOverlay) recentObject(key string) (any, bool) {
	obj, ok := c.recent.Get(key)
	_, deleted := obj.(*deletionMark)
	return obj, ok && !deleted
}

// recentVersioned returns the record for key, or nil if none has a version.
func (c *mutationOverlay) recentVersioned(key string) runtime.Object {
	obj, _ := c.recent.Get(key)
	versioned, _ := obj.(runtime.Object)
	return versioned
}

func (c *mutationOverlay) keyOrReport(obj any) (string, bool) {
	key, err := DeletionHandlingMetaNamespaceKeyFunc(obj)
	if err != nil {
		utilruntime.HandleErrorWithLogger(c.logger, err, "DeletionHandlingMetaNamespaceKeyFunc")
	}
	return key, err == nil
}

func haveSameUID(a, b runtime.Object) bool {
	metaA, errA := meta.Accessor(a)
	metaB, errB := meta.Accessor(b)
	return errA == nil && errB == nil && metaA.GetUID() == metaB.GetUID()
}

func compareIntegerVersions(a, b runtime.Object) int {
	return cmp.Compare(mustIntegerVersion(a), mustIntegerVersion(b))
}

// mustIntegerVersion takes an empty resource version for zero.
func mustIntegerVersion(obj runtime.Object) uint64 {
	var version uint64
	object, err := meta.Accessor(obj)
	if err == nil {
		version, err = strconv.ParseUint(cmp.Or(object.GetResourceVersion(), "0"), 10, 64)
	}
	if err != nil {
		panic(err)
	}
	return version
}
