package listwatch

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// A Lister returns a list object, whose resource version says where a watch should begin.
//
// Prefer to implement ListerWithContext as well.
type Lister interface {
	List(options metav1.ListOptions) (runtime.Object, error)
}

// A ListerWithContext is a Lister whose requests can be cancelled.
type ListerWithContext interface {
	ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error)
}

// A Watcher opens a watch. The caller must stop it.
//
// Prefer to implement WatcherWithContext as well.
type Watcher interface {
	Watch(options metav1.ListOptions) (watch.Interface, error)
}

// A WatcherWithContext is a Watcher whose requests can be cancelled.
type WatcherWithContext interface {
	WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
}

// A ListerWatcher is a whole source.
type ListerWatcher interface {
	Lister
	Watcher
}

// A ListerWatcherWithContext is a whole source whose requests can be cancelled.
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
