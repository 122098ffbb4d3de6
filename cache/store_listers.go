package cache

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"
)

// An AppendFunc receives the objects that a listing picks.
type AppendFunc func(any)

// ListAll calls appendFn for each object in store that selector matches, in no
// order. It reads the whole store, unless [Tuning].IndexLabels gives it an index.
func ListAll(store Store, selector labels.Selector, appendFn AppendFunc) error {
	if labels.MatchesNothing(selector) {
		return nil
	}
	if candidates, ok := labelCandidates(store, metav1.NamespaceAll, selector); ok {
		return pick(candidates, metav1.NamespaceAll, selector, appendFn)
	}
	return pick(store.List(), metav1.NamespaceAll, selector, appendFn)
}

// ListAllByNamespace is ListAll within one namespace, or within all if it is
// empty. Without a NamespaceIndex it logs a warning and reads the whole store.
func ListAllByNamespace(indexer Indexer, namespace string, selector labels.Selector, appendFn AppendFunc) error {
	if namespace == metav1.NamespaceAll || labels.MatchesNothing(selector) {
		return ListAll(indexer, selector, appendFn)
	}
	if candidates, ok := labelCandidates(indexer, namespace, selector); ok {
		return pick(candidates, namespace, selector, appendFn)
	}
	inNamespace, err := indexer.Index(NamespaceIndex, &metav1.ObjectMeta{Namespace: namespace})
	if err == nil {
		return pick(inNamespace, metav1.NamespaceAll, selector, appendFn)
	}
	klog.TODO().Info("Warning: can not retrieve list of objects using index", "err", err)
	return pick(indexer.List(), namespace, selector, appendFn)
}

func pick(objects []any, namespace string, selector labels.Selector, appendFn AppendFunc) error {
	anywhere := namespace == metav1.NamespaceAll
	everything := anywhere && selector.Empty()
	for _, obj := range objects {
		if !everything {
			object, err := meta.Accessor(obj)
			if err != nil {
				return err
			}
			if !anywhere && object.GetNamespace() != namespace || !selector.Matches(labels.Set(object.GetLabels())) {
				continue
			}
		}
		appendFn(obj)
	}
	return nil
}

// A GenericLister reads objects of any one type from an Indexer.
type GenericLister interface {
	// List returns the matching objects of all namespaces.
	List(selector labels.Selector) (ret []runtime.Object, err error)
	// Get returns the object whose key is name, or a NotFound error.
	Get(name string) (runtime.Object, error)
	// ByNamespace returns a lister for one namespace.
	ByNamespace(namespace string) GenericNamespaceLister
}

// A GenericNamespaceLister is a GenericLister for one namespace.
type GenericNamespaceLister interface {
	// List returns the matching objects.
	List(selector labels.Selector) (ret []runtime.Object, err error)
	// Get returns the object of this name, or a NotFound error.
	Get(name string) (runtime.Object, error)
}

// NewGenericLister returns a lister whose NotFound errors name resource.
func NewGenericLister(indexer Indexer, resource schema.GroupResource) GenericLister {
	return &clusterLister{lister{indexer: indexer, resource: resource}}
}

type lister struct {
	indexer   Indexer
	resource  schema.GroupResource
	namespace string
	scoped    bool
}

func (l *lister) List(selector labels.Selector) (found []runtime.Object, err error) {
	err = ListAllByNamespace(l.indexer, l.namespace, selector, func(obj any) { found = append(found, obj.(runtime.Object)) })
	return found, err
}

func (l *lister) Get(name string) (runtime.Object, error) {
	key := name
	if l.scoped {
		key = l.namespace + "/" + name
	}
	switch obj, exists, err := l.indexer.GetByKey(key); {
	case err != nil:
		return nil, err
	case exists:
		return obj.(runtime.Object), nil
	}
	return nil, apierrors.NewNotFound(l.resource, name)
}

type clusterLister struct{ lister }

func (l *clusterLister) ByNamespace(namespace string) GenericNamespaceLister {
	return &lister{indexer: l.indexer, resource: l.resource, namespace: namespace, scoped: true}
}
