package load

import (
	"context"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// ListFunc answers a list request.
type ListFunc func(metav1.ListOptions) (runtime.Object, error)

// Source is an in-memory ListerWatcher. A watch request waits until the
// benchmark serves it a channel.
type Source struct {
	list    ListFunc
	watches chan (<-chan watch.Event)
}

// NewSource returns a source that answers lists with list. If list is nil, the
// source is for streaming lists and refuses any other.
func NewSource(list ListFunc) *Source {
	return &Source{list: list, watches: make(chan (<-chan watch.Event), 1)}
}

// Whole answers every request with the same complete list.
func Whole(list runtime.Object) ListFunc {
	return func(metav1.ListOptions) (runtime.Object, error) { return list, nil }
}

// Paged answers with pages of n objects. It gets the items from first up to end
// from page, and returns all that are left if a request has no limit.
func Paged(n int, page func(first, end int) []corev1.ConfigMap) ListFunc {
	return func(options metav1.ListOptions) (runtime.Object, error) {
		first, end := 0, n
		if options.Continue != "" {
			var err error
			if first, err = strconv.Atoi(options.Continue); err != nil {
				return nil, err
			}
		}
		list := &corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: "1"}}
		if limit := int(options.Limit); limit > 0 && first+limit < n {
			end = first + limit
			list.Continue = strconv.Itoa(end)
		}
		list.Items = page(first, end)
		return list, nil
	}
}

// Serve makes events the answer to the next watch request.
func (s *Source) Serve(events <-chan watch.Event) { s.watches <- events }

// Open answers the next watch request with a feed that stays open.
func (s *Source) Open() Feed {
	feed := make(Feed)
	s.Serve(feed)
	return feed
}

// Feed is a watch's channel. Like a real client's, it has no buffer.
type Feed chan watch.Event

// Send returns once the reflector has taken the events.
func (f Feed) Send(events ...watch.Event) {
	for _, event := range events {
		f <- event
	}
}

// Expired returns the event that makes a client list again.
func Expired() watch.Event {
	return watch.Event{Type: watch.Error, Object: &apierrors.NewResourceExpired("too old resource version").ErrStatus}
}

// IsWatchListSemanticsUnSupported tells a reflector whether to list or to stream.
func (s *Source) IsWatchListSemanticsUnSupported() bool { return s.list != nil }

// ListWithContext answers a list request.
func (s *Source) ListWithContext(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
	if s.list == nil {
		return nil, apierrors.NewBadRequest("this source only streams")
	}
	return s.list(options)
}

// WatchWithContext waits for Serve.
func (s *Source) WatchWithContext(ctx context.Context, _ metav1.ListOptions) (watch.Interface, error) {
	select {
	case events := <-s.watches:
		return watcher(events), nil
	case <-ctx.Done():
		return watcher(nil), nil
	}
}

// List is ListWithContext without a context.
func (s *Source) List(options metav1.ListOptions) (runtime.Object, error) {
	return s.ListWithContext(context.Background(), options)
}

// Watch is WatchWithContext without a context.
func (s *Source) Watch(options metav1.ListOptions) (watch.Interface, error) {
	return s.WatchWithContext(context.Background(), options)
}

type watcher <-chan watch.Event

func (w watcher) ResultChan() <-chan watch.Event { return w }
func (watcher) Stop()                            {}
