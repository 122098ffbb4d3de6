//go:build !before_v37

package cache

// TypedIndexFunc is an [IndexFunc] for objects of type T.
type TypedIndexFunc[T any] func(obj T) ([]string, error)

// TypedIndexers is [Indexers] for objects of type T.
type TypedIndexers[T any] map[string]TypedIndexFunc[T]

// TypedIndexer is an [Indexer] whose objects are of type T.
type TypedIndexer[T any] interface {
	Indexer

	// TypedIndex is Index with a typed result.
	TypedIndex(indexName string, obj T) ([]T, error)
	// ByTypedIndex is ByIndex with a typed result.
	ByTypedIndex(indexName, indexedValue string) ([]T, error)
	// AddTypedIndexers is AddIndexers for typed index functions.
	AddTypedIndexers(newIndexers TypedIndexers[T]) error
}

// TypedIndexerFuncToIndexerFunc adapts indexer to the untyped API. The result
// panics if it is given anything but a T.
func TypedIndexerFuncToIndexerFunc[T any](indexer TypedIndexFunc[T]) IndexFunc {
	return func(obj any) ([]string, error) { return indexer(obj.(T)) }
}

// TypedIndexersToIndexers applies [TypedIndexerFuncToIndexerFunc] to each entry,
// as for [SharedIndexInformerOptions].
func TypedIndexersToIndexers[T any](indexers TypedIndexers[T]) Indexers {
	adapted := Indexers{}
	for name, indexFunc := range indexers {
		adapted[name] = TypedIndexerFuncToIndexerFunc(indexFunc)
	}
	return adapted
}

type typedIndexer[T any] struct{ Indexer }

// unwrapped leaves a type that embeds i as it is, since that may override List.
func (i *typedIndexer[T]) unwrapped(self Store) Store {
	if self == Store(i) {
		return i.Indexer
	}
	return self
}

func (i *typedIndexer[T]) TypedIndex(indexName string, obj T) ([]T, error) {
	return assertEach[T](i.Index(indexName, obj))
}

func (i *typedIndexer[T]) ByTypedIndex(indexName, indexedValue string) ([]T, error) {
	return assertEach[T](i.ByIndex(indexName, indexedValue))
}

func (i *typedIndexer[T]) AddTypedIndexers(newIndexers TypedIndexers[T]) error {
	return i.AddIndexers(TypedIndexersToIndexers(newIndexers))
}

func assertEach[T any](objs []any, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	result := make([]T, 0, len(objs))
	for _, obj := range objs {
		result = append(result, obj.(T))
	}
	return result, nil
}
