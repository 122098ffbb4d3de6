package cache

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"example.com/reinform/listwatch"
)

// The sources of objects are documented in package listwatch.
type (
	Lister                   = listwatch.Lister
	ListerWithContext        = listwatch.ListerWithContext
	Watcher                  = listwatch.Watcher
	WatcherWithContext       = listwatch.WatcherWithContext
	ListerWatcher            = listwatch.ListerWatcher
	ListerWatcherWithContext = listwatch.ListerWatcherWithContext
	ListFunc                 = listwatch.ListFunc
	ListWithContextFunc      = listwatch.ListWithContextFunc
	WatchFunc                = listwatch.WatchFunc
	WatchFuncWithContext     = listwatch.WatchFuncWithContext
	ListWatch                = listwatch.ListWatch
	Getter                   = listwatch.Getter
)

// ToListerWithContext returns l if it takes contexts, and otherwise an adapter that ignores them.
func ToListerWithContext(l Lister) ListerWithContext { return listwatch.ToListerWithContext(l) }

// ToWatcherWithContext returns w if it takes contexts, and otherwise an adapter that ignores them.
func ToWatcherWithContext(w Watcher) WatcherWithContext { return listwatch.ToWatcherWithContext(w) }

// ToListerWatcherWithContext adapts whichever half of lw does not take contexts.
func ToListerWatcherWithContext(lw ListerWatcher) ListerWatcherWithContext {
	return listwatch.ToListerWatcherWithContext(lw)
}

// ToListWatcherWithWatchListSemantics returns lw as a source that offers
// streaming lists only if client does. Fake clients do not.
func ToListWatcherWithWatchListSemantics(lw *ListWatch, client any) ListerWatcher {
	return listwatch.WithStreamingOf(lw, client)
}

// NewListWatchFromClient returns a source for the objects of one resource that match fieldSelector.
func NewListWatchFromClient(c Getter, resource string, namespace string, fieldSelector fields.Selector) *ListWatch {
	return listwatch.FromClient(c, resource, namespace, func(o *metav1.ListOptions) { o.FieldSelector = fieldSelector.String() })
}

// NewFilteredListWatchFromClient returns a source for one resource.
// optionsModifier may edit the options of each request.
func NewFilteredListWatchFromClient(c Getter, resource string, namespace string, optionsModifier func(options *metav1.ListOptions)) *ListWatch {
	return listwatch.FromClient(c, resource, namespace, optionsModifier)
}
