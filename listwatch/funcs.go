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
	//
	// Deprecated: use ListWithContextFunc.
	ListFunc func(options metav1.ListOptions) (runtime.Object, error)
	// ListWithContextFunc is a ListerWithContext as a function.
	ListWithContextFunc func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error)
	// WatchFunc is a Watcher as a function.
	//
	// Deprecated: use WatchFuncWithContext.
	WatchFunc func(options metav1.ListOptions) (watch.Interface, error)
	// WatchFuncWithContext is a WatcherWithContext as a function.
	WatchFuncWithContext func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
)

// ListWatch is a ListerWatcher and a ListerWatcherWithContext made of functions. It needs one to
// list and one to watch. Each method calls the function of its own form, or else the other one, so
// a reflector prefers those with a context. Their names differ in word order, as in client-go.
type ListWatch struct {
	// Deprecated: set ListWithContextFunc.
	ListFunc ListFunc
	// Deprecated: set WatchFuncWithContext.
	WatchFunc WatchFunc

	ListWithContextFunc  ListWithContextFunc
	WatchFuncWithContext WatchFuncWithContext

	// DisableChunking has no effect, as in client-go: the caller's options decide the limit.
	DisableChunking bool
}

// List calls ListFunc, or else ListWithContextFunc with a background context.
//
// Deprecated: use ListWithContext.
func (lw *ListWatch) List(options metav1.ListOptions) (runtime.Object, error) {
	if lw.ListFunc == nil {
		return lw.ListWithContextFunc(context.Background(), options)
	}
	return lw.ListFunc(options)
}

// ListWithContext calls ListWithContextFunc, or else ListFunc. It does not page.
func (lw *ListWatch) ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	if lw.ListWithContextFunc == nil {
		return lw.ListFunc(options)
	}
	return lw.ListWithContextFunc(ctx, options)
}

// Watch calls WatchFunc, or else WatchFuncWithContext with a background context.
//
// Deprecated: use WatchWithContext.
func (lw *ListWatch) Watch(options metav1.ListOptions) (watch.Interface, error) {
	if lw.WatchFunc == nil {
		return lw.WatchFuncWithContext(context.Background(), options)
	}
	return lw.WatchFunc(options)
}

// WatchWithContext calls WatchFuncWithContext, or else WatchFunc.
func (lw *ListWatch) WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if lw.WatchFuncWithContext == nil {
		return lw.WatchFunc(options)
	}
	return lw.WatchFuncWithContext(ctx, options)
}

// WithStreamingOf returns lw as a ListerWatcher that offers streaming lists only if
// client does. Fake clients do not.
func WithStreamingOf(lw *ListWatch, client any) ListerWatcher {
	return &streamingHint{ListWatch: lw, refuses: watchlist.DoesClientNotSupportWatchListSemantics(client)}
}

type streamingHint struct {
	*ListWatch
	refuses bool
}

func (s *streamingHint) IsWatchListSemanticsUnSupported() bool { return s.refuses }
