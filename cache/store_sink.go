package cache

import (
	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/ingest"
	"example.com/reinform/reflector"
)

// A storeSink lets a reflector feed a store that is not an informer's.
type storeSink struct{ ReflectorStore }

func (s storeSink) Bookmark(resourceVersion string) error {
	if store, ok := s.ReflectorStore.(interface{ Bookmark(string) error }); ok && compat.StoresGetBookmarks {
		return store.Bookmark(resourceVersion)
	}
	return nil
}

func (storeSink) Flush() {}

func (s storeSink) Reached(resourceVersion string) {
	if store, ok := s.ReflectorStore.(ResourceVersionUpdater); ok {
		store.UpdateResourceVersion(resourceVersion)
	}
}

// NewList goes by the store's exact type, because a type that embeds one of ours
// may override Replace and must see it called.
func (s storeSink) NewList(streamed bool) reflector.List {
	if own, ok := s.ReflectorStore.(*cache); ok {
		list := own.newList(streamed)
		list.Refresh = func(key string, obj any) {
			w := own.lock()
			defer w.unlock()
			w.refresh(key, obj)
		}
		return list
	}
	list := &ingest.List{Pipeline: new(ingest.Pipeline), Streamed: streamed}
	if store, ok := s.ReflectorStore.(TransformingStore); ok && streamed {
		list.Pipeline.Transform = store.Transformer().withErrorPrefix(transformingPrefix)
	}
	list.OnCommit = func(resourceVersion string) error { return s.Replace(list.Items(), resourceVersion) }
	return list
}
