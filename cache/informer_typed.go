//go:build !before_v37

package cache

import "fmt"

// TypedSharedIndexInformer is a [SharedIndexInformer] whose objects are of type T.
type TypedSharedIndexInformer[T Object] interface {
	SharedIndexInformer

	// AddTypedEventHandler is AddEventHandlerWithOptions for a typed handler.
	// options may be left out, and more than one is an error.
	AddTypedEventHandler(handler TypedResourceEventHandler[T], options ...HandlerOptions) (ResourceEventHandlerRegistration, error)
	// AddTypedIndexers is AddIndexers for typed index functions.
	AddTypedIndexers(indexers TypedIndexers[T]) error
	// GetTypedIndexer returns a typed view of GetIndexer.
	GetTypedIndexer() TypedIndexer[T]
}

// NewTypedSharedIndexInformer returns a typed view of informer. An object that
// is not a T causes a panic where the view meets it.
func NewTypedSharedIndexInformer[T Object](informer SharedIndexInformer) TypedSharedIndexInformer[T] {
	return &typedSharedIndexInformer[T]{informer}
}

type typedSharedIndexInformer[T Object] struct{ SharedIndexInformer }

func (s *typedSharedIndexInformer[T]) AddTypedEventHandler(handler TypedResourceEventHandler[T], options ...HandlerOptions) (ResourceEventHandlerRegistration, error) {
	if len(options) > 1 {
		return nil, fmt.Errorf("at most one HandlerOptions may be passed, got %d", len(options))
	}
	var chosen [1]HandlerOptions
	copy(chosen[:], options)
	return s.AddEventHandlerWithOptions(&typedResourceEventHandler[T]{typed: handler}, chosen[0])
}

func (s *typedSharedIndexInformer[T]) AddTypedIndexers(indexers TypedIndexers[T]) error {
	return s.AddIndexers(TypedIndexersToIndexers(indexers))
}

func (s *typedSharedIndexInformer[T]) GetTypedIndexer() TypedIndexer[T] {
	return &typedIndexer[T]{Indexer: s.GetIndexer()}
}

// typedResourceEventHandler adapts a typed handler. The name of this type is
// what logs and sync checks call the handler, so it is the same as client-go's.
type typedResourceEventHandler[T Object] struct {
	typed TypedResourceEventHandler[T]
}

func (h *typedResourceEventHandler[T]) OnAdd(obj any, isInInitialList bool) {
	h.typed.OnAdd(obj.(T), isInInitialList)
}

func (h *typedResourceEventHandler[T]) OnUpdate(oldObj, newObj any) {
	h.typed.OnUpdate(oldObj.(T), newObj.(T))
}

func (h *typedResourceEventHandler[T]) OnDelete(obj any) {
	var deleted DeletedObject[T]
	if tombstone, ok := obj.(DeletedFinalStateUnknown); ok {
		deleted.FinalStateUnknown, obj = &tombstone, tombstone.Obj
	}
	if obj != nil || deleted.FinalStateUnknown == nil {
		deleted.OptionalObj = obj.(T)
	}
	h.typed.OnDelete(deleted)
}
