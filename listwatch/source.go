package listwatch

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// A Lister lists a collection. Implement ListerWithContext as well, so that requests can be cancelled.
type Lister interface {
	// List returns a list object. Its Items are the collection, or one page of it, and its
	// resourceVersion says where a watch should begin.
	//
	// Deprecated: use ListerWithContext.ListWithContext.
	List(options metav1.ListOptions) (runtime.Object, error)
}

// A ListerWithContext lists a collection, in requests that can be cancelled.
type ListerWithContext interface {
	// ListWithContext returns a list object. Its Items are the collection, or one page of it, and
	// its resourceVersion says where a watch should begin.
	ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error)
}

// A Watcher watches a collection. Implement WatcherWithContext as well, so that requests can be cancelled.
type Watcher interface {
	// Watch opens a watch from the resourceVersion in options, which the caller must stop. With an
	// error it leaves nothing to stop or clean up.
	//
	// Deprecated: use WatcherWithContext.WatchWithContext.
	Watch(options metav1.ListOptions) (watch.Interface, error)
}

// A WatcherWithContext watches a collection, in requests that can be cancelled.
type WatcherWithContext interface {
	// WatchWithContext opens a watch from the resourceVersion in options, which the caller must
	// stop. With an error it leaves nothing to stop or clean up.
	WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
}

// A ListerWatcher lists a collection and watches it from there, which is all that a reflector
// needs. Implement ListerWatcherWithContext as well: a reflector then calls only its methods.
type ListerWatcher interface {
	Lister
	Watcher
}

// A ListerWatcherWithContext lists and watches a collection, in requests that can be cancelled.
type ListerWatcherWithContext interface {
	ListerWithContext
	WatcherWithContext
}

// ToListerWithContext returns l if it takes contexts, and otherwise an adapter that ignores them.
func ToListerWithContext(l Lister) ListerWithContext {
	aware, ok := l.(ListerWithContext)
	if !ok {
		aware = plainLister{l}
	}
	return aware
}

// ToWatcherWithContext returns w if it takes contexts, and otherwise an adapter that ignores them.
func ToWatcherWithContext(w Watcher) WatcherWithContext {
	aware, ok := w.(WatcherWithContext)
	if !ok {
		aware = plainWatcher{w}
	}
	return aware
}

// ToListerWatcherWithContext adapts whichever half of lw does not take contexts.
func ToListerWatcherWithContext(lw ListerWatcher) ListerWatcherWithContext {
	aware, ok := lw.(ListerWatcherWithContext)
	if !ok {
		aware = halves{ToListerWithContext(lw), ToWatcherWithContext(lw)}
	}
	return aware
}

type plainLister struct{ lister Lister }

func (p plainLister) ListWithContext(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
	return p.lister.List(options)
}

type plainWatcher struct{ watcher Watcher }

func (p plainWatcher) WatchWithContext(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
	return p.watcher.Watch(options)
}

type halves struct {
	ListerWithContext
	WatcherWithContext
}
