package cache

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"example.com/reinform/internal/table"
)

// labelIndexPrefix begins the name of each index of Tuning.IndexLabels. Users do not see those.
const labelIndexPrefix = "\x00label:"

// noMetadata is the value of an object whose labels cannot be read. Every query
// includes it, so that a listing fails on such an object as a scan does.
const noMetadata = "\x00"

func isLabelIndex(name string) bool { return strings.HasPrefix(name, labelIndexPrefix) }

// indexLabels adds an index for each label key that has none.
func (c *cache) indexLabels(keys []string) {
	if len(keys) == 0 {
		return
	}
	w := c.lock()
	defer w.unlock()
	for _, key := range keys {
		if _, exists := table.IndexNumber(c.objects.table.Indexers(), labelIndexPrefix+key); exists {
			continue
		}
		w.wrote(table.Version{}, w.writer.AddIndexers([]table.Indexer{{Name: labelIndexPrefix + key, Values: func(obj any) ([]string, error) {
			object, err := meta.Accessor(obj)
			if err != nil {
				return []string{noMetadata}, nil
			}
			if value, has := object.GetLabels()[key]; has {
				return []string{value}, nil
			}
			return nil, nil
		}}}))
	}
}

// A wrappedIndexer is a type of this package that adds methods to an Indexer.
type wrappedIndexer interface{ unwrapped(self Store) Store }

// labelCandidates returns at least the objects of store that selector matches in
// namespace, if a label index gives fewer than the listing would otherwise read.
func labelCandidates(store Store, namespace string, selector labels.Selector) (objects []any, ok bool) {
	if wrapper, ok := store.(wrappedIndexer); ok {
		store = wrapper.unwrapped(store)
	}
	own, isOwn := store.(*cache)
	if !isOwn {
		return nil, false
	}
	t := &own.objects.table
	indexers := t.Indexers()
	if !slices.ContainsFunc(indexers, func(x table.Indexer) bool { return isLabelIndex(x.Name) }) {
		return nil, false
	}
	fewest := t.Len()
	if number, indexed := table.IndexNumber(indexers, NamespaceIndex); indexed && namespace != metav1.NamespaceAll {
		if indexers[number].Single == nil {
			return nil, false // the user's own idea of a namespace
		}
		fewest = t.CountWith(number, namespace)
	}
	var best int
	var bestValues []string
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		number, indexed := table.IndexNumber(indexers, labelIndexPrefix+r.Key())
		if op := r.Operator(); !indexed || op != selection.Equals && op != selection.DoubleEquals && op != selection.In {
			continue
		}
		values := append(r.ValuesUnsorted(), noMetadata)
		if count := t.CountWith(number, values...); count < fewest {
			fewest, best, bestValues = count, number, values
		}
	}
	if bestValues == nil {
		return nil, false
	}
	return t.ObjectsWith(best, bestValues...), true
}
