package cache

import "example.com/reinform/internal/table"

// A storeWriter has the sole right to change a store, from lock until unlock.
type storeWriter struct {
	store  *threadSafeMap
	writer table.Writer
}

func (c *cache) lock() storeWriter { return storeWriter{&c.objects, c.objects.table.Lock()} }

func (w *storeWriter) unlock() { w.writer.Unlock() }

func (w *storeWriter) snapshot() table.Snapshot { return w.store.table.Snapshot() }
