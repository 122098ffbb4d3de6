package cache

import (
	"errors"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"example.com/reinform/internal/table"
)

// An Indexer is a Store that also finds objects by indexed values. Each index has a
// name and an [IndexFunc], which gives any number of values for an object. Neither
// a name nor a value is a store's key. An unknown name is an error, or no values.
type Indexer interface {
	Store
	// Index returns the objects that share an indexed value with obj.
	Index(indexName string, obj any) ([]any, error)
	// IndexKeys returns, sorted, the keys of the objects that have a value.
	IndexKeys(indexName, indexedValue string) ([]string, error)
	// ListIndexFuncValues returns the values that some object has.
	ListIndexFuncValues(indexName string) []string
	// ByIndex returns the objects that have a value.
	ByIndex(indexName, indexedValue string) ([]any, error)
	// GetIndexers returns a copy of the index functions.
	GetIndexers() Indexers
	// AddIndexers indexes present and future objects in more ways. It adds
	// none if one of the names is taken.
	AddIndexers(newIndexers Indexers) error
}

// An IndexFunc gives the values under which an object is found. A store calls
// it once for each object written, and panics if it fails. Index calls it too,
// perhaps at the same time.
type IndexFunc func(obj any) ([]string, error)

// Indexers holds index functions by name.
type Indexers map[string]IndexFunc

// Indices is only a parameter of NewThreadSafeStore.
type Indices map[string]index

type index map[string]sets.Set[string]

// NamespaceIndex is the name under which listers expect MetaNamespaceIndexFunc.
const NamespaceIndex string = "namespace"

// MetaNamespaceIndexFunc indexes an object by its namespace.
func MetaNamespaceIndexFunc(obj any) ([]string, error) {
	name, err := ObjectToName(obj)
	return []string{name.Namespace}, err
}

// IndexFuncToKeyFuncAdapter makes a KeyFunc of an IndexFunc that gives each object
// one value of its own. No value, or several, is an error.
func IndexFuncToKeyFuncAdapter(indexFunc IndexFunc) KeyFunc {
	return func(obj any) (string, error) {
		switch values, err := indexFunc(obj); {
		case err != nil:
			return "", err
		case len(values) == 1:
			return values[0], nil
		case len(values) == 0:
			return "", errors.New("unexpected empty indexKeys")
		default:
			return "", fmt.Errorf("too many keys: %v", values)
		}
	}
}

// forTable converts indexers, sorted by name. Nearly every informer has the
// namespace index, so that one is spared its slice.
func (indexers Indexers) forTable() []table.Indexer {
	converted := make([]table.Indexer, 0, len(indexers))
	for _, name := range sets.List(sets.KeySet(indexers)) {
		x := table.Indexer{Name: name, Values: indexers[name]}
		if reflect.ValueOf(x.Values).Pointer() == reflect.ValueOf(MetaNamespaceIndexFunc).Pointer() {
			x.Single = namespaceOf
		}
		converted = append(converted, x)
	}
	return converted
}

func namespaceOf(obj any) (string, bool) {
	if object, ok := obj.(metav1.Object); ok {
		return object.GetNamespace(), true
	}
	return "", false
}
