package cache

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"example.com/reinform/listwatch"
)

// A ListerWatcher lists a collection and watches it from there, which is all that an informer or a
// Reflector needs. It has the methods of Lister and Watcher:
//
//	List(options metav1.ListOptions) (runtime.Object, error)
//	Watch(options metav1.ListOptions) (watch.Interface, error)
//
// List returns a list object: its Items are stored, and its resourceVersion says where the watch
// begins. Watch opens a watch that the caller will stop; with an error it leaves nothing to stop.
//
// Implement ListerWatcherWithContext as well, so that requests can be cancelled. Its methods are
// then called in place of these. ListWatch makes both out of functions.
type ListerWatcher = listwatch.ListerWatcher

// A ListerWatcherWithContext has the methods of ListerWithContext and WatcherWithContext.
type ListerWatcherWithContext = listwatch.ListerWatcherWithContext

// A Lister is the half of a ListerWatcher that lists. Implement ListerWithContext as well.
type Lister = listwatch.Lister

// A ListerWithContext is a Lister whose requests can be cancelled:
//
//	ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error)
type ListerWithContext = listwatch.ListerWithContext

// A Watcher is the half of a ListerWatcher that watches. Implement WatcherWithContext as well.
type Watcher = listwatch.Watcher

// A WatcherWithContext is a Watcher whose requests can be cancelled:
//
//	WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
type WatcherWithContext = listwatch.WatcherWithContext

// ListWatch is a ListerWatcher and a ListerWatcherWithContext made of functions. Set one field to
// list and one to watch:
//
//	&cache.ListWatch{
//		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
//			return pods.List(ctx, options)
//		},
//		WatchFuncWithContext: pods.Watch,
//	}
//
// Mind the different word order of the two names. ListFunc and WatchFunc are their older forms,
// with no context. Each of the methods List, ListWithContext, Watch and WatchWithContext calls the
// function of its own form, or else the other one, so an informer prefers those with a context.
// A ListWatch does not page, and its field DisableChunking has no effect.
type ListWatch = listwatch.ListWatch

// ListFunc is func(options metav1.ListOptions) (runtime.Object, error).
//
// Deprecated: use ListWithContextFunc.
type ListFunc = listwatch.ListFunc

// ListWithContextFunc is func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error).
type ListWithContextFunc = listwatch.ListWithContextFunc

// WatchFunc is func(options metav1.ListOptions) (watch.Interface, error).
//
// Deprecated: use WatchFuncWithContext.
type WatchFunc = listwatch.WatchFunc

// WatchFuncWithContext is func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error).
type WatchFuncWithContext = listwatch.WatchFuncWithContext

// A Getter starts GET requests, as a REST client does: Get() *rest.Request.
type Getter = listwatch.Getter

// ToListerWithContext returns l if it takes contexts, and otherwise an adapter that ignores them.
func ToListerWithContext(l Lister) ListerWithContext { return listwatch.ToListerWithContext(l) }

// ToWatcherWithContext returns w if it takes contexts, and otherwise an adapter that ignores them.
func ToWatcherWithContext(w Watcher) WatcherWithContext { return listwatch.ToWatcherWithContext(w) }

// ToListerWatcherWithContext adapts whichever half of lw does not take contexts.
func ToListerWatcherWithContext(lw ListerWatcher) ListerWatcherWithContext {
	return listwatch.ToListerWatcherWithContext(lw)
}

// ToListWatcherWithWatchListSemantics returns lw as a ListerWatcher that offers
// streaming lists only if client does. Fake clients do not.
func ToListWatcherWithWatchListSemantics(lw *ListWatch, client any) ListerWatcher {
	return listwatch.WithStreamingOf(lw, client)
}

// NewListWatchFromClient returns a ListWatch for the objects of one resource that match
// fieldSelector, in one namespace or, if that is empty, in all. All four functions are set.
func NewListWatchFromClient(c Getter, resource string, namespace string, fieldSelector fields.Selector) *ListWatch {
	return listwatch.FromClient(c, resource, namespace, func(o *metav1.ListOptions) { o.FieldSelector = fieldSelector.String() })
}

// NewFilteredListWatchFromClient returns a ListWatch for one resource, in one namespace or, if
// that is empty, in all. optionsModifier may edit the options of each request, as to add a label
// or field selector. All four functions are set.
func NewFilteredListWatchFromClient(c Getter, resource string, namespace string, optionsModifier func(options *metav1.ListOptions)) *ListWatch {
	return listwatch.FromClient(c, resource, namespace, optionsModifier)
}
