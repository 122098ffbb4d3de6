package cache

import (
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
)

// FakeExpirationPolicy is an [ExpirationPolicy] for tests, under which every
// entry is expired but the chosen ones.
type FakeExpirationPolicy struct {
	// NeverExpire has the keys of the entries that stay.
	NeverExpire sets.Set[string]
	// RetrieveKeyFunc is given the *TimestampedEntry. Its error is ignored.
	RetrieveKeyFunc KeyFunc
}

// IsExpired reports whether obj's key is missing from NeverExpire.
func (p *FakeExpirationPolicy) IsExpired(obj *TimestampedEntry) bool {
	key, _ := p.RetrieveKeyFunc(obj)
	_, stays := p.NeverExpire[key]
	return !stays
}

// NewFakeExpirationStore returns an [ExpirationCache] for tests. It stamps
// entries with cacheClock, and the read that removes an expired entry sends its
// key to deletedKeys. If that is nil, expired entries are hidden but not removed.
func NewFakeExpirationStore(keyFunc KeyFunc, deletedKeys chan<- string, expirationPolicy ExpirationPolicy, cacheClock clock.Clock) Store {
	c := newExpirationCache(keyFunc, expirationPolicy, cacheClock)
	c.evict = func(key string) {
		if deletedKeys != nil {
			c.entries.Delete(key)
			deletedKeys <- key
		}
	}
	return c
}

var _ Store = (*FakeCustomStore)(nil)

// Add calls AddFunc.
func (f *FakeCustomStore) Add(obj any) error { return fakeWrite(f.AddFunc, obj) }

// Update calls UpdateFunc.
func (f *FakeCustomStore) Update(obj any) error { return fakeWrite(f.UpdateFunc, obj) }

// Delete calls DeleteFunc.
func (f *FakeCustomStore) Delete(obj any) error { return fakeWrite(f.DeleteFunc, obj) }

// List calls ListFunc.
func (f *FakeCustomStore) List() []any { return fakeResult(f.ListFunc) }

// ListKeys calls ListKeysFunc.
func (f *FakeCustomStore) ListKeys() []string { return fakeResult(f.ListKeysFunc) }

// Get calls GetFunc.
func (f *FakeCustomStore) Get(obj any) (item any, exists bool, err error) {
	return fakeLookup(f.GetFunc, obj)
}

// GetByKey calls GetByKeyFunc.
func (f *FakeCustomStore) GetByKey(key string) (item any, exists bool, err error) {
	return fakeLookup(f.GetByKeyFunc, key)
}

// Replace calls ReplaceFunc.
func (f *FakeCustomStore) Replace(list []any, resourceVersion string) error {
	if f.ReplaceFunc == nil {
		return nil
	}
	return f.ReplaceFunc(list, resourceVersion)
}

// Resync calls ResyncFunc.
func (f *FakeCustomStore) Resync() error { return fakeResult(f.ResyncFunc) }

func fakeWrite(optional func(any) error, obj any) error {
	if optional == nil {
		return nil
	}
	return optional(obj)
}

func fakeResult[R any](optional func() R) (result R) {
	if optional == nil {
		return result
	}
	return optional()
}

func fakeLookup[K any](optional func(K) (any, bool, error), by K) (any, bool, error) {
	if optional == nil {
		return nil, false, nil
	}
	return optional(by)
}
