package cache

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/trace"

	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/table"
)

// A ThreadSafeStore is an [Indexer] whose caller supplies the keys. The objects that
// it returns are the stored ones and must not be edited: that races with other
// readers, and no index follows it.
type ThreadSafeStore interface {
	Add(key string, obj any)
	Update(key string, obj any)
	// Delete removes the object with this key, and does not move the store's resourceVersion.
	Delete(key string)
	versionedDeleting
	Get(key string) (item any, exists bool)
	List() []any
	ListKeys() []string
	Replace(map[string]any, string)
	Index(indexName string, obj any) ([]any, error)
	IndexKeys(indexName, indexedValue string) ([]string, error)
	storeVersioning
	ListIndexFuncValues(name string) []string
	ByIndex(indexName, indexedValue string) ([]any, error)
	GetIndexers() Indexers
	// AddIndexers indexes present and future objects in more ways. It adds none if one
	// of the names is taken.
	AddIndexers(newIndexers Indexers) error
	// Resync does nothing.
	Resync() error
}

// ThreadSafeStoreWithTransaction is a ThreadSafeStore that can make several changes as one.
type ThreadSafeStoreWithTransaction interface {
	ThreadSafeStore
	// Transaction makes the changes in order, so that readers see all or none.
	Transaction(fns ...ThreadSafeStoreTransaction)
}

// ThreadSafeStoreTransaction is a Transaction with its key.
type ThreadSafeStoreTransaction struct {
	Transaction
	Key string
}

func applyOptions[T any](target *T, options []func(*T)) {
	for _, option := range options {
		if option != nil {
			option(target)
		}
	}
}

type threadSafeMap struct {
	table        table.Table
	versionGauge GaugeMetric // may be nil; set by the table's writer
	nilIndexers  bool        // as given to the constructor
}

func (m *threadSafeMap) init(indexers Indexers) {
	if m.nilIndexers = indexers == nil; len(indexers) > 0 {
		_ = m.AddIndexers(indexers) // an empty store has no name to conflict with
	}
}

func (m *threadSafeMap) write(change table.Change, version table.Version) {
	w := m.lock()
	defer w.unlock()
	w.apply(change, version)
}

func (m *threadSafeMap) writeAll(changes []table.Change, version table.Version) {
	w := m.lock()
	defer w.unlock()
	w.wrote(version, w.writer.ApplyAll(changes, version))
}

func (m *threadSafeMap) writeRows(rows *table.Rows, resourceVersion string) {
	w := m.lock()
	defer w.unlock()
	w.replace(rows, exactly(resourceVersion))
}

func (m *threadSafeMap) Add(key string, obj any) { m.Update(key, obj) }

func (m *threadSafeMap) Update(key string, obj any) {
	m.write(table.Change{Key: key, Object: obj}, versionOf(obj))
}

func (m *threadSafeMap) Delete(key string) { m.DeleteWithObject(key, nil) }

func (m *threadSafeMap) DeleteWithObject(key string, obj any) {
	m.write(table.Change{Key: key, Delete: true}, versionOf(obj))
}

func (m *threadSafeMap) Bookmark(rv string) { m.writeAll(nil, exactly(rv)) }

func (m *threadSafeMap) Replace(items map[string]any, resourceVersion string) {
	rows := new(table.Rows)
	rows.Reserve(len(items))
	for key, obj := range items {
		rows.Put(key, obj)
	}
	m.writeRows(rows, resourceVersion)
}

func (m *threadSafeMap) Transaction(txns ...ThreadSafeStoreTransaction) {
	if len(txns) == 0 && compat.EmptyTransactionIsSilent {
		return
	}
	defer trace.New("ThreadSafeMap Transaction Process",
		trace.Field{Key: "Size", Value: len(txns)},
		trace.Field{Key: "Reason", Value: "Slow batch process due to too many items"},
	).LogIfLong(time.Duration(min(len(txns), 10)) * 500 * time.Millisecond)

	if len(txns) > 0 {
		m.writeAll(changesOf(txns), versionOf(txns[len(txns)-1].Object))
	}
}

func changesOf(txns []ThreadSafeStoreTransaction) []table.Change {
	var last map[string]int
	if compat.BatchesRepeatKeys {
		// An object that the same transaction overwrites is never indexed.
		last = make(map[string]int, len(txns))
		for i := range txns {
			last[txns[i].Key] = i
		}
	}
	changes := make([]table.Change, 0, len(txns))
	for i, txn := range txns {
		known := txn.Type == TransactionTypeAdd || txn.Type == TransactionTypeUpdate || txn.Type == TransactionTypeDelete
		if known && (last == nil || last[txn.Key] == i) {
			changes = append(changes, table.Change{Key: txn.Key, Object: txn.Object, Delete: txn.Type == TransactionTypeDelete})
		}
	}
	return changes
}

func (m *threadSafeMap) Resync() error { return nil }

func (m *threadSafeMap) Get(key string) (item any, exists bool) { return m.table.Get(key) }

func (m *threadSafeMap) List() []any { return m.table.Objects() }

func (m *threadSafeMap) ListKeys() []string { return m.table.Keys() }

func (m *threadSafeMap) findIndex(name string) (int, *table.Indexer, error) {
	indexers := m.table.Indexers()
	number, ok := table.IndexNumber(indexers, name)
	if !ok || indexers[number].Values == nil {
		return 0, nil, fmt.Errorf("Index with name %s does not exist", name)
	}
	return number, &indexers[number], nil
}

func (m *threadSafeMap) Index(indexName string, obj any) ([]any, error) {
	number, indexer, err := m.findIndex(indexName)
	if err != nil {
		return nil, err
	}
	values, err := indexer.Values(obj)
	if err != nil {
		return nil, err
	}
	return m.table.ObjectsWith(number, values...), nil
}

func (m *threadSafeMap) ByIndex(indexName, indexedValue string) ([]any, error) {
	number, _, err := m.findIndex(indexName)
	if err != nil {
		return nil, err
	}
	return m.table.ObjectsWith(number, indexedValue), nil
}

func (m *threadSafeMap) IndexKeys(indexName, indexedValue string) ([]string, error) {
	number, _, err := m.findIndex(indexName)
	if err != nil {
		return nil, err
	}
	keys := m.table.KeysWith(number, indexedValue)
	slices.Sort(keys)
	return keys, nil
}

func (m *threadSafeMap) ListIndexFuncValues(indexName string) []string {
	number, _, err := m.findIndex(indexName)
	if err != nil {
		return []string{}
	}
	return m.table.Values(number)
}

func (m *threadSafeMap) GetIndexers() Indexers {
	present := m.table.Indexers()
	indexers := make(Indexers, len(present))
	for _, x := range present {
		if !isLabelIndex(x.Name) {
			indexers[x.Name] = x.Values
		}
	}
	if m.nilIndexers && len(indexers) == 0 {
		return nil
	}
	return indexers
}

func (m *threadSafeMap) AddIndexers(newIndexers Indexers) error {
	w := m.lock()
	defer w.unlock()
	if taken := sets.KeySet(m.GetIndexers()).Intersection(sets.KeySet(newIndexers)); taken.Len() > 0 {
		return fmt.Errorf("indexer conflict: %v", taken)
	}
	w.wrote(table.Version{}, w.writer.AddIndexers(newIndexers.forTable()))
	return nil
}
