package cache

import (
	"sync"
	"time"

	"k8s.io/utils/clock"

	"example.com/reinform/internal/compat"
)

// TimestampedEntry is an object in an [ExpirationCache], with the time at which it
// was stored. That is by the local clock: do not compare it with a server's times.
type TimestampedEntry struct {
	Obj       any
	Timestamp time.Time
	key       string
}

// ExpirationPolicy decides which entries of an [ExpirationCache] are too old. It
// runs under the cache's lock.
type ExpirationPolicy interface {
	IsExpired(obj *TimestampedEntry) bool
}

// TTLPolicy is an [ExpirationPolicy] with one lifetime for all entries.
type TTLPolicy struct {
	// TTL is the lifetime. Unless it is positive, nothing expires.
	TTL time.Duration

	// Clock tells an entry's age.
	Clock clock.Clock
}

// IsExpired reports whether obj is older than TTL.
func (p *TTLPolicy) IsExpired(obj *TimestampedEntry) bool {
	if p.TTL <= 0 {
		return false
	}
	return p.Clock.Since(obj.Timestamp) > p.TTL
}

// ExpirationCache is a [Store] whose objects expire. It has no goroutine: an
// expired object is removed when Get, GetByKey or List comes across it. So reads
// exclude each other, and are slower than those of [NewStore].
type ExpirationCache struct {
	keyFunc KeyFunc
	policy  ExpirationPolicy
	clock   clock.Clock
	entries *threadSafeMap // of *TimestampedEntry

	// mu is held for writes, and from finding an entry expired to evicting it,
	// so that a fresh entry is never evicted in its place.
	mu    sync.Mutex
	evict func(key string)
}

// NewTTLStore returns an [ExpirationCache] whose objects live for ttl after
// they were last written.
func NewTTLStore(keyFunc KeyFunc, ttl time.Duration) Store {
	return NewExpirationStore(keyFunc, &TTLPolicy{TTL: ttl, Clock: clock.RealClock{}})
}

// NewExpirationStore returns an [ExpirationCache] with the given policy.
func NewExpirationStore(keyFunc KeyFunc, expirationPolicy ExpirationPolicy) Store {
	return newExpirationCache(keyFunc, expirationPolicy, clock.RealClock{})
}

func newExpirationCache(keyFunc KeyFunc, policy ExpirationPolicy, clock clock.Clock) *ExpirationCache {
	entries := new(threadSafeMap)
	return &ExpirationCache{keyFunc: keyFunc, policy: policy, clock: clock, entries: entries, evict: entries.Delete}
}

// Add stores obj, whose lifetime starts now.
func (c *ExpirationCache) Add(obj any) error {
	return c.write(obj, func(key string) {
		c.entries.Add(key, &TimestampedEntry{Obj: obj, Timestamp: c.clock.Now(), key: key})
	})
}

// Update does what Add does.
func (c *ExpirationCache) Update(obj any) error { return c.Add(obj) }

// Delete removes the object with obj's key.
func (c *ExpirationCache) Delete(obj any) error {
	if !compat.FakeExpirationReportsOnlyExpiry {
		return c.write(obj, c.evict)
	}
	return c.write(obj, func(key string) { c.entries.DeleteWithObject(key, obj) })
}

func (c *ExpirationCache) write(obj any, change func(key string)) error {
	key, err := keyOrKeyError(c.keyFunc, obj)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		change(key)
	}
	return err
}

// Replace makes list the contents, with lifetimes that start now. If a key
// fails, nothing changes.
func (c *ExpirationCache) Replace(list []any, resourceVersion string) error {
	now := c.clock.Now()
	entries := make(map[string]any, len(list))
	for _, obj := range list {
		key, err := keyOrKeyError(c.keyFunc, obj)
		if err != nil {
			return err
		}
		entries[key] = &TimestampedEntry{Obj: obj, Timestamp: now, key: key}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Replace(entries, resourceVersion)
	return nil
}

// Get returns the unexpired object with obj's key, and whether there is one.
func (c *ExpirationCache) Get(obj any) (any, bool, error) {
	key, err := keyOrKeyError(c.keyFunc, obj)
	if err != nil {
		return nil, false, err
	}
	return c.GetByKey(key)
}

// GetByKey returns the unexpired object with key, and whether there is one.
func (c *ExpirationCache) GetByKey(key string) (any, bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if stored, ok := c.entries.Get(key); ok {
		if entry := stored.(*TimestampedEntry); !c.policy.IsExpired(entry) {
			return entry.Obj, true, nil
		}
		c.evict(key)
	}
	return nil, false, nil
}

// List returns the unexpired objects.
func (c *ExpirationCache) List() []any {
	keys := c.ListKeys()
	live := make([]any, 0, len(keys))
	for _, key := range keys {
		if obj, ok, _ := c.GetByKey(key); ok {
			live = append(live, obj)
		}
	}
	return live
}

// ListKeys returns the keys, with those of expired objects not yet removed.
func (c *ExpirationCache) ListKeys() []string { return c.entries.ListKeys() }

// Resync does nothing.
func (c *ExpirationCache) Resync() error { return nil }
