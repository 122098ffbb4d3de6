package cache

import (
	"fmt"
	"strings"

	"example.com/reinform/internal/table"
	"example.com/reinform/reflector"
)

// sinkFor adapts a store to a reflector. It goes by the exact type, because a
// type that embeds one of ours may override Replace and must see it called.
func sinkFor(store ReflectorStore) reflector.Sink {
	plain := storeSink{store}
	switch own := store.(type) {
	case *cache:
		return cacheSink{plain, own}
	case *RealFIFO:
		return &queueSink{storeSink: plain, queue: own, atomic: own.atomicEvents}
	case *DeltaFIFO:
		return &queueSink{storeSink: plain, queue: own}
	}
	return plain
}

// storeSink feeds a store of which nothing is known but its methods.
type storeSink struct{ ReflectorStore }

func (s storeSink) Bookmark(resourceVersion string) error {
	if store, ok := s.ReflectorStore.(ReflectorBookmarkStore); ok {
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

func (s storeSink) NewList(streamed bool) reflector.List {
	if !streamed {
		return &plainList{items: []any{}, commit: s.Replace}
	}
	var transform TransformFunc
	if store, ok := s.ReflectorStore.(TransformingStore); ok {
		transform = store.Transformer()
	}
	rows := new(table.Rows)
	return &stagedList{
		rows:         rows,
		streamed:     true,
		admit:        keyThenTransform(identity, transform, transformingPrefix),
		keyOfRemoved: func(obj any) (string, error) { return identityAmong(rows, obj) },
		commit:       func(l *stagedList, version string) error { return s.Replace(l.Items(), version) },
	}
}

// identity tells apart any two objects that a store's key function might. The
// store then applies that function to all of them in Replace.
func identity(obj any) (string, error) {
	object, err := metadataOf(obj)
	if err != nil {
		return "", err
	}
	return object.GetNamespace() + "/" + object.GetName() + "\x00" + string(object.GetUID()), nil
}

// identityAmong is identity for a deleted object. Fakes set a UID on some events
// and not on others, so a missing one matches any.
func identityAmong(rows *table.Rows, obj any) (string, error) {
	id, err := identity(obj)
	if _, exact := rows.Get(id); exact || err != nil {
		return id, err
	}
	withoutUID := id[:strings.IndexByte(id, 0)+1]
	for i := 0; withoutUID == id && i < rows.Len(); i++ {
		if key, _ := rows.At(i); strings.HasPrefix(key, withoutUID) {
			return key, nil
		}
	}
	return withoutUID, nil
}

func keyThenTransform(keyFunc KeyFunc, transform TransformFunc, errorPrefix string) func(any) (string, any, error) {
	return func(obj any) (string, any, error) {
		key, err := keyOrKeyError(keyFunc, obj)
		if err == nil {
			obj, err = transformed(transform, obj, errorPrefix)
		}
		return key, obj, err
	}
}

// transformed applies transform, which may be nil.
func transformed(transform TransformFunc, obj any, errorPrefix string) (any, error) {
	if transform == nil {
		return obj, nil
	}
	obj, err := transform(obj)
	if err != nil && errorPrefix != "" {
		err = fmt.Errorf("%s%w", errorPrefix, err)
	}
	return obj, err
}

// A plainList is a reflector.List that is not streamed and needs no keys.
type plainList struct {
	items   []any
	prepare func(any) (any, error) // may be nil
	commit  func([]any, string) error
}

func (l *plainList) Put(obj any) (err error) {
	if l.prepare != nil {
		if obj, err = l.prepare(obj); err != nil {
			return err
		}
	}
	l.items = append(l.items, obj)
	return nil
}

func (l *plainList) Remove(any) error                    { panic("Remove on a list that is not streamed") }
func (l *plainList) Len() int                            { return len(l.items) }
func (l *plainList) Items() []any                        { return l.items }
func (l *plainList) Commit(resourceVersion string) error { return l.commit(l.items, resourceVersion) }

// cacheSink feeds a store of this package.
type cacheSink struct {
	storeSink
	cache *cache
}

func (s cacheSink) NewList(streamed bool) reflector.List {
	return &stagedList{
		rows:         new(table.Rows),
		streamed:     streamed,
		admit:        s.cache.admit,
		keyOfRemoved: s.cache.keyOf,
		cached:       nonEmpty(&s.cache.objects.table),
		commit: func(l *stagedList, version string) error {
			s.cache.objects.writeRows(l.rows, version)
			return nil
		},
	}
}
