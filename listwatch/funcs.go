package listwatch

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/watchlist"
)

type (
	// ListFunc is a Lister as a function.
	ListFunc func(options metav1.ListOptions) (runtime.Object, error)
	// ListWithContextFunc is a ListerWithContext as a function.
	ListWithContextFunc func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error)
	// WatchFunc is a Watcher as a function.
	WatchFunc func(options metav1.ListOptions) (watch.Interface, error)
	// WatchFuncWithContext is a WatcherWithContext as a function.
	WatchFuncWithContext func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
)

// ListWatch is a source made of functions. It needs one to list and one to
// watch. Each method prefers the function of its own form.
type ListWatch struct {
	// Deprecated: set ListWithContextFunc.
	ListFunc ListFunc
	// Deprecated: set WatchFuncWithContext.
	WatchFunc WatchFunc

	ListWithContextFunc  ListWithContextFunc
	WatchFuncWithContext WatchFuncWithContext

	// DisableChunking has no effect.
	DisableChunking bool
}

// List implements Lister.
func (lw *ListWatch) List(options metav1.ListOptions) (runtime.Object, error) {
	if lw.ListFunc == nil {
		return lw.ListWithContextFunc(context.Background(), options)
	}
	return lw.ListFunc(options)
}

// ListWithContext implements ListerWithContext.
func (lw *ListWatch) ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	if lw.ListWithContextFunc == nil {
		return lw.ListFunc(options)
	}
	return lw.ListWithContextFunc(ctx, options)
}

// Watch implements Watcher.
func (lw *ListWatch) Watch(options metav1.ListOptions) (watch.Interface, error) {
	if lw.WatchFunc == nil {
		return lw.WatchFuncWithContext(context.Background(), options)
	}
	return lw.WatchFunc(options)
}

// WatchWithContext implements WatcherWithContext.
func (lw *ListWatch) WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if lw.WatchFuncWithContext == nil {
		return lw.WatchFunc(options)
	}
	return lw.WatchFuncWithContext(ctx, options)
}

// WithStreamingOf returns lw as a source that offers streaming lists only if
// client does. Fake clients do not.
func WithStreamingOf(lw *ListWatch, client any) ListerWatcher {
	return &streamingHint{ListWatch: lw, refuses: watchlist.DoesClientNotSupportWatchListSemantics(client)}
}

type streamingHint struct {
	*ListWatch
	refuses bool
}

func (s *streamingHint) IsWatchListSemanticsUnSupported() bool { return s.refuses }
