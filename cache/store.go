package cache

import (
	"fmt"

	"example.com/reinform/internal/ingest"
	"example.com/reinform/reflector"
)

// A Store holds objects by key, and works out an object's key itself. A [Reflector]
// can keep one current. A failing key function gives a [KeyError].
//
// The stores of this package are safe for concurrent use. The objects that they
// return are the stored ones and must not be edited: that races with other
// readers, and no index follows it.
type Store interface {
	// Add stores obj, in place of any object with its key.
	Add(obj any) error
	// Update is the same as Add.
	Update(obj any) error
	// Delete removes the object with the key of obj, if there is one.
	Delete(obj any) error
	// List returns the objects as they were at one moment, in no order.
	List() []any
	// ListKeys returns the keys as they were at one moment, in no order.
	ListKeys() []string
	storeVersioning
	// Get returns the stored object that has the key of obj.
	Get(obj any) (item any, exists bool, err error)
	// GetByKey returns the stored object with this key.
	GetByKey(key string) (item any, exists bool, err error)
	// Replace sets the contents and the resourceVersion at once. Until then, reads
	// give the old contents. The store may keep the slice, so do not use it again.
	Replace([]any, string) error
	// Resync does nothing in a plain store. A queue queues its known objects again.
	Resync() error
}

// TransactionType says what a Transaction does.
type TransactionType string

// The kinds of Transaction.
const (
	TransactionTypeAdd    TransactionType = "Add"
	TransactionTypeUpdate TransactionType = "Update"
	TransactionTypeDelete TransactionType = "Delete"
)

// A Transaction is one change among several that are made together.
type Transaction struct {
	Object any
	Type   TransactionType
}

// A TransactionStore makes several changes so that readers see all or none.
// The stores of this package implement it.
type TransactionStore interface {
	// Transaction makes the changes whose objects have a key, and reports the
	// others. It applies no transformer.
	Transaction(txns ...Transaction) *TransactionError
}

// TransactionError reports the changes that were left out.
type TransactionError struct {
	SuccessfulIndices []int
	TotalTransactions int
	Errors            []error
}

func (t *TransactionError) Error() string {
	failed := t.TotalTransactions - len(t.SuccessfulIndices)
	return fmt.Sprintf("failed to execute (%d/%d) transactions failed due to: %v", failed, t.TotalTransactions, t.Errors)
}

// A StoreOption configures NewStore and NewIndexer.
type StoreOption = func(*cache)

// WithTransformer passes each object through transformer after its key is taken.
func WithTransformer(transformer TransformFunc) StoreOption {
	return func(c *cache) { c.transform = transformer.withErrorPrefix(transformingPrefix) }
}

// NewStore returns an empty store.
func NewStore(keyFunc KeyFunc, opts ...StoreOption) Store {
	return newCache(keyFunc, Indexers{}, opts...)
}

func newCache(keyFunc KeyFunc, indexers Indexers, opts ...StoreOption) *cache {
	c := &cache{keyFunc: keyFunc}
	c.objects.init(indexers)
	applyOptions(c, opts)
	return c
}

// cache is the Store and Indexer.
type cache struct {
	objects   threadSafeMap
	keyFunc   KeyFunc
	transform TransformFunc // may be nil
}

func (c *cache) keyOf(obj any) (string, error) { return keyOrKeyError(c.keyFunc, obj) }

// keyOrSkip is keyOf for a listed object, whose failure does not fail its list.
func (c *cache) keyOrSkip(obj any) (string, error) {
	key, err := c.keyOf(obj)
	if err != nil {
		err = reflector.Skip(err)
	}
	return key, err
}

func (c *cache) len() int { return c.objects.table.Len() }

// asCache returns the store as a pipeline reads it.
func (c *cache) asCache() ingest.Cache { return &c.objects.table }

// newList returns a list that takes the place of the contents when it is committed.
func (c *cache) newList(streamed bool) *ingest.List {
	list := &ingest.List{Streamed: streamed, ForTable: true, Pipeline: &ingest.Pipeline{Transform: c.transform, Key: c.keyOf, KeyFirst: true}}
	list.OnCommit = func(resourceVersion string) error {
		c.objects.writeRows(list.Rows(), resourceVersion)
		return nil
	}
	return list
}

func (c *cache) Add(obj any) error { return c.Update(obj) }

func (c *cache) Update(obj any) error {
	key, err := c.keyOf(obj)
	if err == nil && c.transform != nil {
		obj, err = c.transform(obj)
	}
	if err == nil {
		c.objects.Update(key, obj)
	}
	return err
}

func (c *cache) Delete(obj any) error {
	key, err := c.keyOf(obj)
	if err == nil {
		c.objects.DeleteWithObject(key, obj)
	}
	return err
}

func (c *cache) Replace(objects []any, resourceVersion string) error {
	list := c.newList(false)
	if err := list.PutAll(objects); err != nil {
		return err
	}
	return list.Commit(resourceVersion)
}

func (c *cache) Transaction(txns ...Transaction) *TransactionError {
	keyed := make([]ThreadSafeStoreTransaction, 0, len(txns))
	report := TransactionError{TotalTransactions: len(txns), SuccessfulIndices: make([]int, 0, len(txns))}
	for i, txn := range txns {
		if key, err := c.keyOf(txn.Object); err != nil {
			report.Errors = append(report.Errors, err)
		} else {
			report.SuccessfulIndices = append(report.SuccessfulIndices, i)
			keyed = append(keyed, ThreadSafeStoreTransaction{Transaction: txn, Key: key})
		}
	}
	c.objects.Transaction(keyed...)
	if report.Errors == nil {
		return nil
	}
	return &report
}

func (c *cache) Get(obj any) (item any, exists bool, err error) {
	key, err := c.keyOf(obj)
	if err == nil {
		item, exists = c.objects.Get(key)
	}
	return item, exists, err
}

func (c *cache) GetByKey(key string) (item any, exists bool, err error) {
	item, exists = c.objects.table.Get(key)
	return item, exists, nil
}

func (c *cache) Resync() error                          { return nil }
func (c *cache) List() []any                            { return c.objects.List() }
func (c *cache) ListKeys() []string                     { return c.objects.ListKeys() }
func (c *cache) GetIndexers() Indexers                  { return c.objects.GetIndexers() }
func (c *cache) AddIndexers(newIndexers Indexers) error { return c.objects.AddIndexers(newIndexers) }

func (c *cache) Index(indexName string, obj any) ([]any, error) {
	return c.objects.Index(indexName, obj)
}

func (c *cache) IndexKeys(indexName, indexedValue string) ([]string, error) {
	return c.objects.IndexKeys(indexName, indexedValue)
}

func (c *cache) ByIndex(indexName, indexedValue string) ([]any, error) {
	return c.objects.ByIndex(indexName, indexedValue)
}

func (c *cache) ListIndexFuncValues(indexName string) []string {
	return c.objects.ListIndexFuncValues(indexName)
}
