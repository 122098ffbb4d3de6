//go:build !before_v36

package cache

import "example.com/reinform/internal/compat"

// storeVersioning is part of Store and ThreadSafeStore.
type storeVersioning interface {
	// LastStoreSyncResourceVersion returns the resourceVersion of the last write or
	// bookmark, which tells how far the contents have got. It is "" if the
	// AtomicFIFO feature gate is off.
	LastStoreSyncResourceVersion() string
	// Bookmark sets the store's resourceVersion and changes no object.
	Bookmark(rv string)
}

// versionedDeleting is part of ThreadSafeStore.
type versionedDeleting interface {
	// DeleteWithObject is Delete that also takes the resourceVersion of obj as the
	// store's. obj may be nil.
	DeleteWithObject(key string, obj any)
}

// NewIndexer returns an empty store with a copy of indexers, which may be nil.
func NewIndexer(keyFunc KeyFunc, indexers Indexers, opts ...StoreOption) Indexer {
	return newCache(keyFunc, indexers, opts...)
}

// WithStoreMetrics publishes the store's resource version.
func WithStoreMetrics(identifier InformerNameAndResource, metrics InformerMetricsProvider) StoreOption {
	return func(c *cache) {
		if metrics != nil || compat.StoreMetricsDefaultToGlobal {
			WithThreadSafeStoreMetrics(identifier, metrics)(&c.objects)
		}
	}
}

func (c *cache) Bookmark(rv string) { c.objects.Bookmark(rv) }

func (c *cache) LastStoreSyncResourceVersion() string {
	return c.objects.LastStoreSyncResourceVersion()
}

// A ThreadSafeStoreOption configures NewThreadSafeStore.
type ThreadSafeStoreOption = func(*threadSafeMap)

// WithThreadSafeStoreMetrics publishes the store's resource version. A nil
// provider means the one given to SetInformerMetricsProvider.
func WithThreadSafeStoreMetrics(identifier InformerNameAndResource, metricsProvider InformerMetricsProvider) ThreadSafeStoreOption {
	return func(m *threadSafeMap) { m.versionGauge = newStoreVersionMetric(identifier, metricsProvider) }
}

// NewThreadSafeStore returns an empty store. It copies indexers and does not use indices.
func NewThreadSafeStore(indexers Indexers, indices Indices, opts ...ThreadSafeStoreOption) ThreadSafeStore {
	m := new(threadSafeMap)
	m.init(indexers)
	applyOptions(m, opts)
	return m
}

func (m *threadSafeMap) LastStoreSyncResourceVersion() string {
	if compat.StoreShowsResourceVersion() {
		return m.table.Version()
	}
	return ""
}

// Bookmark records that the cache has reached rv.
func (c *ExpirationCache) Bookmark(rv string) { c.entries.Bookmark(rv) }

// LastStoreSyncResourceVersion returns the version of the latest Replace,
// Bookmark or Delete. Add and Update do not move it.
func (c *ExpirationCache) LastStoreSyncResourceVersion() string {
	return c.entries.LastStoreSyncResourceVersion()
}

// FakeCustomStore is a [Store] for tests. Each method calls the field named
// after it, or returns zero values if that is nil.
type FakeCustomStore struct {
	AddFunc                          func(obj any) error
	UpdateFunc                       func(obj any) error
	DeleteFunc                       func(obj any) error
	ListFunc                         func() []any
	ListKeysFunc                     func() []string
	GetFunc                          func(obj any) (item any, exists bool, err error)
	GetByKeyFunc                     func(key string) (item any, exists bool, err error)
	ReplaceFunc                      func(list []any, resourceVersion string) error
	ResyncFunc                       func() error
	BookmarkFunc                     func(rv string)
	LastStoreSyncResourceVersionFunc func() string
}

// Bookmark calls BookmarkFunc.
func (f *FakeCustomStore) Bookmark(rv string) { callWithOne(f.BookmarkFunc, rv) }

// LastStoreSyncResourceVersion calls LastStoreSyncResourceVersionFunc.
func (f *FakeCustomStore) LastStoreSyncResourceVersion() string {
	return fakeResult(f.LastStoreSyncResourceVersionFunc)
}
