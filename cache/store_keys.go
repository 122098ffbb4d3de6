package cache

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A KeyFunc gives an object's identity in a store. It must always give the same
// key for the same object.
type KeyFunc func(obj any) (string, error)

// KeyError is the failure of a KeyFunc.
type KeyError struct {
	Obj any
	Err error
}

// Error names the object and the cause.
func (k KeyError) Error() string {
	return fmt.Sprintf("couldn't create key for object %+v: %v", k.Obj, k.Err)
}

// Unwrap returns the key function's error.
func (k KeyError) Unwrap() error { return k.Err }

// keyOrKeyError applies keyFunc, and reports its failure as a KeyError.
func keyOrKeyError(keyFunc KeyFunc, obj any) (string, error) {
	key, err := keyFunc(obj)
	if err != nil {
		return "", KeyError{Obj: obj, Err: err}
	}
	return key, nil
}

// ExplicitKey stands in for an object of which only the key is known.
type ExplicitKey string

// DeletedFinalStateUnknown is a tombstone: it stands for an object whose
// deletion was not seen, but inferred from a later list. Obj is the last state
// known, which may be out of date or nil.
type DeletedFinalStateUnknown struct {
	Key string
	Obj any
}

// MetaNamespaceKeyFunc is the usual [KeyFunc]. It returns "namespace/name", or
// "name" for an object with no namespace. obj must have metadata or be an
// [ExplicitKey]; for a tombstone, use [DeletionHandlingMetaNamespaceKeyFunc].
// [ObjectToName] gives the same as a struct.
func MetaNamespaceKeyFunc(obj any) (string, error) {
	if explicit, ok := obj.(ExplicitKey); ok {
		return string(explicit), nil
	}
	name, err := ObjectToName(obj)
	return name.String(), err
}

// DeletionHandlingMetaNamespaceKeyFunc is MetaNamespaceKeyFunc that also takes
// a DeletedFinalStateUnknown.
func DeletionHandlingMetaNamespaceKeyFunc(obj any) (string, error) {
	tombstone, ok := obj.(DeletedFinalStateUnknown)
	if !ok {
		return MetaNamespaceKeyFunc(obj)
	}
	return tombstone.Key, nil
}

// ObjectToName returns the namespace and name of an object that has metadata.
func ObjectToName(obj any) (ObjectName, error) {
	object, err := metadataOf(obj)
	if err != nil {
		return ObjectName{}, err
	}
	return MetaObjectToName(object), nil
}

// DeletionHandlingObjectToName is ObjectToName that also takes a DeletedFinalStateUnknown.
func DeletionHandlingObjectToName(obj any) (ObjectName, error) {
	tombstone, ok := obj.(DeletedFinalStateUnknown)
	if !ok {
		return ObjectToName(obj)
	}
	return ParseObjectName(tombstone.Key)
}

// MetaObjectToName returns the namespace and name of obj.
func MetaObjectToName(obj metav1.Object) ObjectName {
	return ObjectName{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// SplitMetaNamespaceKey undoes [MetaNamespaceKeyFunc]. More than one slash is an error.
func SplitMetaNamespaceKey(key string) (namespace, name string, err error) {
	namespace, name, namespaced := strings.Cut(key, "/")
	if !namespaced {
		return "", key, nil
	}
	if strings.Contains(name, "/") {
		return "", "", fmt.Errorf("unexpected key format: %q", key)
	}
	return namespace, name, nil
}

func metadataOf(obj any) (metav1.Object, error) {
	object, err := meta.Accessor(obj)
	if err != nil {
		return nil, errors.New("object has no meta: " + err.Error())
	}
	return object, nil
}

// deletionHandling returns a KeyFunc that also takes tombstones and explicit keys,
// which keyFunc never sees. keyFunc may be nil.
func deletionHandling(keyFunc KeyFunc) KeyFunc {
	if keyFunc == nil {
		return DeletionHandlingMetaNamespaceKeyFunc
	}
	return func(obj any) (string, error) {
		switch obj.(type) {
		case DeletedFinalStateUnknown, ExplicitKey:
			return DeletionHandlingMetaNamespaceKeyFunc(obj)
		}
		return keyFunc(obj)
	}
}
