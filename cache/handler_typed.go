//go:build !before_v37

package cache

import "strings"

// Object is what the typed API asks of an object's type. A pointer to any
// Kubernetes API type qualifies.
type Object interface {
	comparable

	GetName() string
	GetNamespace() string
}

// TypedResourceEventHandler is a [ResourceEventHandler] for objects of type T.
type TypedResourceEventHandler[T Object] interface {
	OnAdd(obj T, isInInitialList bool)
	OnUpdate(oldObj, newObj T)
	OnDelete(obj DeletedObject[T])
}

// DeletedObject describes a deletion to a typed handler. Its methods work even
// if the object is missing, and klog.KObj logs it as it would the object.
type DeletedObject[T Object] struct {
	// OptionalObj is the last state known. If FinalStateUnknown is set, that
	// may be out of date, or the zero T.
	OptionalObj T

	// FinalStateUnknown is the tombstone, if the deletion was inferred from a list.
	FinalStateUnknown *DeletedFinalStateUnknown
}

// GetObjectName returns the object's namespace and name. A tombstone's key is
// split at its first slash.
func (d DeletedObject[T]) GetObjectName() ObjectName {
	if tombstone := d.FinalStateUnknown; tombstone != nil {
		if namespace, name, ok := strings.Cut(tombstone.Key, "/"); ok {
			return ObjectName{namespace, name}
		}
		return ObjectName{Name: tombstone.Key}
	}
	if d.OptionalObj != *new(T) {
		return ObjectName{d.OptionalObj.GetNamespace(), d.OptionalObj.GetName()}
	}
	return ObjectName{}
}

// GetName returns the object's name alone.
func (d DeletedObject[T]) GetName() string { return d.GetObjectName().Name }

// GetNamespace returns the object's namespace, which may be empty.
func (d DeletedObject[T]) GetNamespace() string { return d.GetObjectName().Namespace }

// GetKey returns what [DeletionHandlingMetaNamespaceKeyFunc] would.
func (d DeletedObject[T]) GetKey() string {
	if d.FinalStateUnknown == nil {
		return d.GetObjectName().String()
	}
	return d.FinalStateUnknown.Key
}

// TypedResourceEventHandlerFuncs is [ResourceEventHandlerFuncs] for objects of type T.
type TypedResourceEventHandlerFuncs[T Object] struct {
	AddFunc    func(obj T)
	UpdateFunc func(oldObj, newObj T)
	DeleteFunc func(obj DeletedObject[T])
}

// OnAdd passes obj to AddFunc.
func (r TypedResourceEventHandlerFuncs[T]) OnAdd(obj T, isInInitialList bool) {
	callWithOne(r.AddFunc, obj)
}

// OnUpdate passes both objects to UpdateFunc.
func (r TypedResourceEventHandlerFuncs[T]) OnUpdate(oldObj, newObj T) {
	callWithTwo(r.UpdateFunc, oldObj, newObj)
}

// OnDelete passes obj to DeleteFunc.
func (r TypedResourceEventHandlerFuncs[T]) OnDelete(obj DeletedObject[T]) {
	callWithOne(r.DeleteFunc, obj)
}

// TypedResourceEventHandlerDetailedFuncs is [ResourceEventHandlerDetailedFuncs]
// for objects of type T.
type TypedResourceEventHandlerDetailedFuncs[T Object] struct {
	AddFunc    func(obj T, isInInitialList bool)
	UpdateFunc func(oldObj, newObj T)
	DeleteFunc func(obj DeletedObject[T])
}

// OnAdd passes its arguments to AddFunc.
func (r TypedResourceEventHandlerDetailedFuncs[T]) OnAdd(obj T, isInInitialList bool) {
	callWithTwo(r.AddFunc, obj, isInInitialList)
}

// OnUpdate passes both objects to UpdateFunc.
func (r TypedResourceEventHandlerDetailedFuncs[T]) OnUpdate(oldObj, newObj T) {
	callWithTwo(r.UpdateFunc, oldObj, newObj)
}

// OnDelete passes obj to DeleteFunc.
func (r TypedResourceEventHandlerDetailedFuncs[T]) OnDelete(obj DeletedObject[T]) {
	callWithOne(r.DeleteFunc, obj)
}

// TypedFilteringResourceEventHandler is [FilteringResourceEventHandler] for
// objects of type T.
type TypedFilteringResourceEventHandler[T Object] struct {
	FilterFunc func(obj T) bool
	Handler    TypedResourceEventHandler[T]
}

// OnAdd forwards the event if obj is accepted.
func (r TypedFilteringResourceEventHandler[T]) OnAdd(obj T, isInInitialList bool) {
	if r.FilterFunc(obj) {
		r.Handler.OnAdd(obj, isInInitialList)
	}
}

// OnUpdate forwards an update, an add or a delete, by which states are accepted.
func (r TypedFilteringResourceEventHandler[T]) OnUpdate(oldObj, newObj T) {
	switch is, was := r.FilterFunc(newObj), r.FilterFunc(oldObj); {
	case was && is:
		r.Handler.OnUpdate(oldObj, newObj)
	case was:
		r.Handler.OnDelete(DeletedObject[T]{OptionalObj: oldObj})
	case is:
		r.Handler.OnAdd(newObj, false)
	}
}

// OnDelete forwards the event if obj.OptionalObj is accepted. FilterFunc must
// cope with that being the zero T.
func (r TypedFilteringResourceEventHandler[T]) OnDelete(obj DeletedObject[T]) {
	if r.FilterFunc(obj.OptionalObj) {
		r.Handler.OnDelete(obj)
	}
}
