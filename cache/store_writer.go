package cache

import (
	"cmp"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"

	"example.com/reinform/internal/table"
)

// A storeWriter has the sole right to change a store, from lock until unlock.
//
// An index function's error is a panic, as in client-go. It is put off until
// unlock, so that the write is complete and its handlers have been told, in case
// the process survives.
type storeWriter struct {
	store    *threadSafeMap
	writer   table.Writer
	indexErr error
}

func (m *threadSafeMap) lock() storeWriter { return storeWriter{store: m, writer: m.table.Lock()} }

func (c *cache) lock() storeWriter { return c.objects.lock() }

func (w *storeWriter) unlock() {
	w.writer.Unlock()
	if w.indexErr != nil {
		panic(w.indexErr)
	}
}

// contents is valid until the next write or unlock.
func (w *storeWriter) contents() *table.Contents { return w.writer.Contents() }

func (w *storeWriter) snapshot() table.Snapshot { return w.store.table.Snapshot() }

func (w *storeWriter) apply(change table.Change, version table.Version) (old any, existed bool) {
	old, existed, err := w.writer.Apply(change, version)
	w.wrote(version, err)
	return old, existed
}

func (w *storeWriter) replace(rows *table.Rows, version table.Version) (old *table.Contents) {
	old, err := w.writer.Replace(rows, version)
	w.wrote(version, err)
	return old
}

func (w *storeWriter) wrote(version table.Version, indexErr error) {
	w.indexErr = cmp.Or(w.indexErr, indexErr)
	if gauge := w.store.versionGauge; gauge != nil && version.Set {
		// A float64 holds 15 digits exactly.
		digits := cmp.Or(version.Value[max(0, len(version.Value)-15):], "0")
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
			gauge.Set(float64(n))
		}
	}
}

// refresh puts a listed object in the place of the stored one, if that has its
// UID and resourceVersion, so that the old copy is garbage before the list ends.
// Keeping the old copy would need a comparison, which races with its users.
func (w *storeWriter) refresh(key string, listed any) {
	if stored, exists := w.contents().Rows().Get(key); exists && sameRevision(stored, listed) {
		w.writer.Exchange(key, listed)
	}
}

// indexValues runs the function of the index with this number. A nil object has no values.
func (m *threadSafeMap) indexValues(number int, obj any) ([]string, error) {
	if obj == nil {
		return nil, nil
	}
	return m.table.Indexers()[number].Values(obj)
}

// sameRevision is false for objects without a resourceVersion, as fakes give.
func sameRevision(a, b any) bool {
	first, errA := meta.Accessor(a)
	second, errB := meta.Accessor(b)
	return errA == nil && errB == nil && first.GetResourceVersion() != "" &&
		first.GetResourceVersion() == second.GetResourceVersion() && first.GetUID() == second.GetUID()
}

// versionOf returns the resourceVersion that writing obj gives a store.
func versionOf(obj any) table.Version {
	object, err := meta.Accessor(obj)
	if err != nil {
		return table.Version{}
	}
	return exactly(object.GetResourceVersion())
}

func exactly(resourceVersion string) table.Version {
	return table.Version{Value: resourceVersion, Set: true}
}
