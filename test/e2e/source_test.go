package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/cache"
)

// A source is a ListerWatcher for either implementation. It passes each request on to that
// implementation's own REST adapter, and records it.
type source struct {
	adapter   cache.ListerWatcherWithContext
	streaming bool
	// before, if set, may edit, delay or fail each request. Watch is set in a watch's options.
	before func(context.Context, *metav1.ListOptions) error

	mu  sync.Mutex // guards log
	log []exchange
}

// An exchange is one request and its reply.
type exchange struct {
	options metav1.ListOptions
	reply   metav1.ListMeta
	items   int
	err     error
}

func (s *source) IsWatchListSemanticsUnSupported() bool { return !s.streaming }

func (s *source) List(options metav1.ListOptions) (runtime.Object, error) {
	return s.ListWithContext(context.Background(), options)
}

func (s *source) Watch(options metav1.ListOptions) (watch.Interface, error) {
	return s.WatchWithContext(context.Background(), options)
}

func (s *source) ListWithContext(ctx context.Context, options metav1.ListOptions) (reply runtime.Object, err error) {
	err = s.send(ctx, options, func(e *exchange) (err error) {
		if reply, err = s.adapter.ListWithContext(ctx, e.options); err == nil {
			list := reply.(*corev1.ConfigMapList)
			e.reply, e.items = list.ListMeta, len(list.Items)
		}
		return err
	})
	return reply, err
}

func (s *source) WatchWithContext(ctx context.Context, options metav1.ListOptions) (w watch.Interface, err error) {
	options.Watch = true
	err = s.send(ctx, options, func(e *exchange) (err error) {
		w, err = s.adapter.WatchWithContext(ctx, e.options)
		return err
	})
	return w, err
}

func (s *source) send(ctx context.Context, options metav1.ListOptions, do func(*exchange) error) error {
	e := exchange{options: options}
	if s.before != nil {
		e.err = s.before(ctx, &e.options)
	}
	if e.err == nil {
		e.err = do(&e)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, e)
	return e.err
}

func (s *source) exchanges() []exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// checkWatching returns nil if the last request opened a watch or a stream.
func (s *source) checkWatching() error {
	log := s.exchanges()
	if len(log) == 0 || !log[len(log)-1].options.Watch || log[len(log)-1].err != nil {
		return fmt.Errorf("no open watch after %q", transcript(log))
	}
	return nil
}

func transcript(log []exchange) []string {
	lines := make([]string, len(log))
	for i, e := range log {
		lines[i] = e.String()
	}
	return lines
}

// String reads like "list at 0 limit 500: 1500 items". Any real version is written N.
func (e exchange) String() string {
	words := []string{"list"}
	switch {
	case e.options.SendInitialEvents != nil:
		words[0] = "stream"
	case e.options.Watch:
		words[0] = "watch"
	case e.options.Continue != "":
		words[0] = "continue"
	}
	switch e.options.ResourceVersion {
	case "":
	case "0":
		words = append(words, "at 0")
	default:
		words = append(words, "at N")
	}
	if e.options.Limit != 0 {
		words = append(words, fmt.Sprint("limit ", e.options.Limit))
	}
	request := strings.Join(words, " ")

	var status apierrors.APIStatus
	switch {
	case errors.As(e.err, &status):
		return fmt.Sprintf("%s: %d", request, status.Status().Code)
	case e.err != nil:
		return fmt.Sprintf("%s: %v", request, e.err)
	case e.options.Watch:
		return request
	case e.reply.Continue != "":
		return fmt.Sprintf("%s: %d items and a token", request, e.items)
	default:
		return fmt.Sprintf("%s: %d items", request, e.items)
	}
}

// The transcript of a list under a page policy.
const (
	firstPage  = "list limit 500: 500 items and a token"
	middlePage = "continue limit 500: 500 items and a token"
	lastPage   = "continue limit 500: 500 items"
)
