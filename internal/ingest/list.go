package ingest

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"example.com/reinform/internal/table"
)

// A List collects the objects of one list or stream, each through its Pipeline.
// It is a reflector.List. Set its exported fields before the first Put.
type List struct {
	Pipeline *Pipeline
	// Streamed says that a later object replaces an earlier one with its key.
	// Without Pipeline.Key, that goes by namespace, name and UID.
	Streamed bool
	// ForTable has the objects kept by key, for Rows, Vanished and Changes.
	ForTable bool
	// Refresh, if set, is offered each object at once. A store can put it in the
	// place of an unchanged one, so that a relist does not hold both.
	Refresh func(key string, obj any)
	// LastGood, if set, returns the destination's object for a key. That takes the
	// place of one that cannot be decoded. Earlier is the pipeline that keyed it, if known.
	LastGood func(key string) (obj any, exists bool)
	Earlier  *Pipeline
	// OnCommit is called by Commit.
	OnCommit func(resourceVersion string) error

	rows *table.Rows
	// keys and objects have every Put, in order. A list for a table starts them
	// only when a key comes twice, and a streamed one never does.
	keys    []string
	objects []any
}

// Rows returns the latest object of each key. The list must be streamed or for a table.
func (l *List) Rows() *table.Rows {
	if l.rows == nil {
		l.rows = new(table.Rows)
	}
	return l.rows
}

// Put adds an object.
func (l *List) Put(obj any) error {
	if err := l.Pipeline.undecodable(obj); err != nil {
		l.keepLastGood(obj)
		return err
	}
	var fallbackKey string
	if l.Streamed && l.Pipeline.Key == nil {
		fallbackKey = identityOf(obj).String()
	}
	item, err := l.Pipeline.prepareDecoded(obj, l.Len())
	if item.Action == Store {
		l.put(item.Key+fallbackKey, item.Object)
	} else if item.Action == Remove && l.Streamed {
		l.Rows().Delete(item.Key)
	}
	return err
}

// keepLastGood follows an object that could not be decoded. A stream may have brought a good state before.
func (l *List) keepLastGood(standIn any) {
	id := identityOf(standIn)
	if key, ok := l.Pipeline.storedKey(id, standIn); ok && l.Streamed {
		if _, staged := l.Rows().Get(key); staged {
			return
		}
	}
	key, ok := cmp.Or(l.Earlier, l.Pipeline).storedKey(id, standIn)
	if !ok || l.LastGood == nil {
		return
	}
	// An object with another UID is gone, whatever has taken its name.
	if last, exists := l.LastGood(key); exists && cmp.Or(identityOf(last).uid, id.uid) == id.uid {
		l.Pipeline.remember(l.Pipeline.identify(standIn), key)
		l.put(key, last)
	}
}

// PutAll is Put for each of objects, up to the first error.
func (l *List) PutAll(objects []any) error {
	l.Rows().Reserve(len(objects))
	for _, obj := range objects {
		if err := l.Put(obj); err != nil {
			return err
		}
	}
	return nil
}

func (l *List) put(key string, obj any) {
	if l.Refresh != nil {
		l.Refresh(key, obj)
	}
	if l.Streamed || l.ForTable {
		earlier, repeated := l.Rows().Put(key, obj)
		if l.objects == nil {
			if l.Streamed || !repeated {
				return
			}
			// Handlers hear of both objects.
			for k, o := range l.All() {
				l.keys, l.objects = append(l.keys, k), append(l.objects, o)
			}
			l.objects[slices.Index(l.keys, key)] = earlier
		}
	}
	if l.objects = append(l.objects, obj); l.Pipeline.Key != nil {
		l.keys = append(l.keys, key)
	}
}

// Remove takes out an object that a stream has deleted. It runs the transform
// only if that may be what gives the object its key.
func (l *List) Remove(obj any) error {
	p, rows := l.Pipeline, l.Rows()
	if p.Key == nil {
		rows.Delete(l.stagedIdentity(identityOf(obj)))
		return nil
	}
	if _, renamed := p.keys.Entries[p.identify(obj)]; p.KeyFirst || !p.CustomKey && !renamed {
		if key, err := p.Key(obj); err == nil && rows.Delete(key) || p.KeyFirst {
			return err
		}
	}
	item, err := p.PrepareDelete(obj)
	if item.Action == Remove && rows.Delete(item.Key) {
		return nil
	}
	return err
}

// stagedIdentity allows for fakes, which set a UID on some events and not on others.
func (l *List) stagedIdentity(id identity) string {
	exact, withoutUID := id.String(), identity{id.namespace, id.name, ""}.String()
	if _, staged := l.Rows().Get(exact); staged {
		return exact
	}
	if id.uid == "" {
		for key := range l.All() {
			if strings.HasPrefix(key, withoutUID) {
				return key
			}
		}
	}
	return withoutUID
}

// Len returns the number of objects.
func (l *List) Len() int { return max(l.Rows().Len(), len(l.objects)) }

// All yields the objects in order, with their keys if the pipeline makes any.
func (l *List) All() iter.Seq2[string, any] {
	if l.objects == nil {
		return l.Rows().All()
	}
	return func(yield func(string, any) bool) {
		for i, obj := range l.objects {
			var key string
			if l.keys != nil {
				key = l.keys[i]
			}
			if !yield(key, obj) {
				return
			}
		}
	}
}

// Items returns the objects in order. The result is never nil.
func (l *List) Items() []any {
	if l.objects != nil {
		return l.objects
	}
	items := make([]any, 0, l.Len())
	for _, obj := range l.All() {
		items = append(items, obj)
	}
	return items
}

// Commit hands the list to its destination.
func (l *List) Commit(resourceVersion string) error { return l.OnCommit(resourceVersion) }
