package fakeserver

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// Watch is WatchWithContext without a context.
func (s *Server) Watch(options metav1.ListOptions) (watch.Interface, error) {
	return s.WatchWithContext(context.Background(), options)
}

// WatchWithContext returns a *Watch, or nil and an error. The watch has one goroutine, which ends
// when it is stopped, closed or timed out, or when ctx ends.
func (s *Server) WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	verb := VerbWatch
	if options.SendInitialEvents != nil && *options.SendInitialEvents {
		verb = VerbStream
	}
	var w *Watch
	var onWatch func(*Watch)
	err := s.serve(ctx, verb, options, func() (int, error) {
		q, err := s.parse(options, true)
		if err != nil {
			return 0, err
		}
		w, onWatch = s.open(verb, options, q), s.onWatch
		return 0, nil
	})
	if err != nil {
		return nil, err
	}
	if onWatch != nil {
		onWatch(w)
	}
	var timeout time.Duration
	if options.TimeoutSeconds != nil && !s.config.IgnoreTimeouts {
		timeout = time.Duration(*options.TimeoutSeconds) * time.Second
	}
	go w.deliver(ctx, timeout)
	return w, nil
}

// open registers a watch and queues the events that it starts with.
func (s *Server) open(verb Verb, options metav1.ListOptions, q query) *Watch {
	w := &Watch{
		Verb:      verb,
		server:    s,
		query:     q,
		bookmarks: options.AllowWatchBookmarks,
		result:    make(chan watch.Event),
		wake:      make(chan struct{}, 1),
		stopped:   make(chan struct{}),
		allowance: unlimited,
	}
	s.watches = append(s.watches, w)
	switch {
	case verb == VerbStream && q.revision > s.revision:
		w.fail(TooLarge(q.revision, s.revision))
	case verb == VerbStream || q.revision == 0 && options.SendInitialEvents == nil:
		for _, object := range s.snapshot(s.revision) {
			if q.matches(object) {
				w.enqueue(watch.Event{Type: watch.Added, Object: object.DeepCopy()})
			}
		}
		if verb == VerbStream {
			w.bookmark(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		}
	case q.revision == 0:
	case q.revision < s.compacted:
		w.fail(Expired(q.revision, s.compacted))
	default:
		for _, c := range s.changesAfter(q.revision) {
			w.observe(c)
		}
	}
	return w
}

// observe queues the event by which a watch learns of a change, if it does.
func (w *Watch) observe(c change) {
	was, is := w.query.matches(c.before), w.query.matches(c.after)
	switch {
	case c.revision <= w.query.revision:
	case was && is:
		w.enqueue(watch.Event{Type: watch.Modified, Object: c.after.DeepCopy()})
	case is:
		w.enqueue(watch.Event{Type: watch.Added, Object: c.after.DeepCopy()})
	case was:
		last := c.before.DeepCopy()
		last.ResourceVersion = version(c.revision)
		w.enqueue(watch.Event{Type: watch.Deleted, Object: last})
	}
}

func (w *Watch) bookmark(annotations map[string]string) {
	if w.bookmarks && w.query.revision <= w.server.revision {
		meta := metav1.ObjectMeta{ResourceVersion: version(w.server.revision), Annotations: annotations}
		w.enqueue(watch.Event{Type: watch.Bookmark, Object: &corev1.ConfigMap{ObjectMeta: meta}})
	}
}

// Bookmark sends a bookmark at the newest version to each watch that allows them.
func (s *Server) Bookmark() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.watches {
		w.bookmark(nil)
	}
}

// OnWatch sets a function that gets each new watch before its first event is sent. Nil removes it.
func (s *Server) OnWatch(onWatch func(*Watch)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onWatch = onWatch
}

// Watches returns the watches that the client has not stopped, oldest first, closed ones included.
func (s *Server) Watches() []*Watch {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.watches)
}

// CloseWatches closes every watch, as a server that restarts does.
func (s *Server) CloseWatches() {
	for _, w := range s.Watches() {
		w.Close()
	}
}

// FailWatches ends every watch with an ERROR event.
func (s *Server) FailWatches(err error) {
	for _, w := range s.Watches() {
		w.Fail(err)
	}
}
