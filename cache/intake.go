package cache

import (
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"

	"example.com/reinform/internal/table"
	"example.com/reinform/reflector"
)

// An intake decides what a shared informer stores for an object from the
// server, and under which key. Each list gets a new one, which then also serves
// the watch that follows it.
type intake struct {
	transform   TransformFunc  // may be nil
	filter      func(any) bool // may be nil
	keyFunc     KeyFunc
	errorPrefix string

	// keys has the key of each admitted object by its identity. It is kept only
	// if there is a filter and a key function, which may not accept what the
	// filter rejects.
	keys *shrinkingMap[string]
}

// admit returns the key of obj and what is to be stored for it. With
// errFiltered, the key is that of an earlier state, if one may have been stored.
func (in *intake) admit(obj any) (key string, stored any, err error) {
	if stored, err = transformed(in.transform, obj, in.errorPrefix); err != nil {
		return "", nil, err
	}
	if in.filter != nil && !in.filter(stored) {
		key, ok := in.tryKey(stored)
		if earlier, known := in.forget(stored, key, ok); known {
			return earlier, stored, errFiltered
		}
		return "", stored, errNeverStored
	}
	if key, err = keyOrKeyError(in.keyFunc, stored); err != nil {
		return "", nil, reflector.Skip(err)
	}
	if in.keys != nil {
		if id, err := identity(stored); err == nil {
			in.keys.set(id, key)
		}
	}
	return key, stored, nil
}

// forget follows the removal of stored. It returns key if that is valid, and
// otherwise the key under which the object was admitted.
func (in *intake) forget(stored any, key string, valid bool) (string, bool) {
	if in.keys == nil {
		return key, valid
	}
	id, _ := identity(stored)
	if earlier, known := in.keys.entries[id]; known && (!valid || earlier == key) {
		return in.keys.take(id)
	}
	return key, valid
}

// admitRemoval is admit for the last state of a deleted object.
func (in *intake) admitRemoval(obj any) (key string, final any, err error) {
	if key, final, err = in.admit(obj); err == nil {
		in.forget(final, key, true)
	} else if errors.Is(err, errFiltered) {
		err = nil
	}
	return key, final, err
}

// tryKey survives a key function that was not written for this object.
func (in *intake) tryKey(obj any) (key string, ok bool) {
	defer func() { _ = recover() }()
	key, err := in.keyFunc(obj)
	return key, err == nil
}

// keyed is a table or the rows of a list.
type keyed interface {
	Get(key string) (any, bool)
	Snapshot() table.Snapshot
}

// locate finds the stored form of an object that cannot be transformed. The
// transform may be what gives objects their keys, so the last resort is a
// search for the UID.
func (in *intake) locate(obj any, among keyed) (string, bool) {
	if key, ok := in.tryKey(obj); ok {
		if stored, exists := among.Get(key); exists {
			return in.forget(stored, key, true)
		}
	}
	if wanted, err := meta.Accessor(obj); err == nil && wanted.GetUID() != "" {
		for key, stored := range among.Snapshot().All() {
			if object, err := meta.Accessor(stored); err == nil && object.GetUID() == wanted.GetUID() {
				return in.forget(stored, key, true)
			}
		}
	}
	return "", false
}
