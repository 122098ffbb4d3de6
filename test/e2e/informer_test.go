package e2e

import (
	"context"
	"fmt"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	upstream "k8s.io/client-go/tools/cache"

	"example.com/reinform/cache"
)

// A variant is an implementation and its settings.
type variant struct {
	upstream  bool
	streaming bool // whether the source offers streaming lists
	policy    cache.PagePolicy
}

var (
	upstreamListing   = variant{upstream: true}
	oursListing       = variant{}
	upstreamStreaming = variant{upstream: true, streaming: true}
	oursStreaming     = variant{streaming: true}
	oursPaging        = variant{streaming: true, policy: cache.PagePolicy{Size: pageSize}}
	oursStreamFirst   = variant{streaming: true, policy: cache.PagePolicy{Size: pageSize, PreferStream: true}}
)

func (v variant) String() string {
	switch {
	case v.policy.PreferStream:
		return "ours with a policy that prefers streams"
	case v.policy.Size > 0:
		return "ours with a policy"
	}
	name, mode := "ours", " listing"
	if v.upstream {
		name = "upstream"
	}
	if v.streaming {
		mode = " streaming"
	}
	return name + mode
}

func (v variant) newSource(c *cluster) *source {
	s := &source{streaming: v.streaming}
	if v.upstream {
		s.adapter = upstream.NewListWatchFromClient(c.client, "configmaps", namespace, fields.Everything())
	} else {
		s.adapter = cache.NewListWatchFromClient(c.client, "configmaps", namespace, fields.Everything())
	}
	return s
}

// An informer is a running shared informer of either implementation, with one handler.
type informer struct {
	*source
	store   store
	handler *handler
	synced  func() bool // the handler's registration
}

func (v variant) startInformer(t *testing.T, s *source) *informer {
	t.Helper()
	i := &informer{source: s, handler: &handler{view: contents{}}}
	var run func(context.Context)
	if v.upstream {
		shared := upstream.NewSharedInformer(s, &corev1.ConfigMap{}, 0)
		registration, err := shared.AddEventHandler(i.handler)
		if err != nil {
			t.Fatal(err)
		}
		i.store, i.synced, run = shared.GetStore(), registration.HasSynced, shared.RunWithContext
	} else {
		shared := cache.NewSharedIndexInformerWithOptions(s, &corev1.ConfigMap{}, cache.SharedIndexInformerOptions{PagePolicy: v.policy})
		registration, err := shared.AddEventHandler(i.handler)
		if err != nil {
			t.Fatal(err)
		}
		i.store, i.synced, run = shared.GetStore(), registration.HasSynced, shared.RunWithContext
	}
	runUntilCleanup(t, run)
	return i
}

// await returns once the informer is synced and watching, its store and its handler's view are
// the given ones, and the handler has had exactly the given calls.
func (i *informer) await(t *testing.T, want contents, wantCalls calls) {
	t.Helper()
	eventually(t, func() error {
		if !i.synced() {
			return fmt.Errorf("not synced after %q", transcript(i.exchanges()))
		}
		if err := contentsOfStore(i.store).differenceFrom(want); err != nil {
			return fmt.Errorf("the store %w, after %q", err, transcript(i.exchanges()))
		}
		if err := i.handler.check(want, wantCalls); err != nil {
			return err
		}
		return i.checkWatching()
	})
}

// calls counts a handler's callbacks by kind.
type calls struct {
	initial, added     int
	changed, unchanged int // updates, by whether the resourceVersion moved
	deleted, tombstone int
}

// A handler counts its calls, and builds its own view of the objects from them.
type handler struct {
	mu    sync.Mutex // guards the fields below
	view  contents
	calls calls
}

func (h *handler) OnAdd(object any, isInInitialList bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.view.add(object.(*corev1.ConfigMap))
	if isInInitialList {
		h.calls.initial++
	} else {
		h.calls.added++
	}
}

func (h *handler) OnUpdate(before, after any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	object := after.(*corev1.ConfigMap)
	h.view.add(object)
	if before.(*corev1.ConfigMap).ResourceVersion == object.ResourceVersion {
		h.calls.unchanged++
	} else {
		h.calls.changed++
	}
}

func (h *handler) OnDelete(object any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	count := &h.calls.tombstone
	switch tombstone := object.(type) {
	case upstream.DeletedFinalStateUnknown:
		object = tombstone.Obj
	case cache.DeletedFinalStateUnknown:
		object = tombstone.Obj
	default:
		count = &h.calls.deleted
	}
	*count++
	delete(h.view, object.(*corev1.ConfigMap).Name)
}

func (h *handler) check(want contents, wantCalls calls) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.calls != wantCalls {
		return fmt.Errorf("the handler's calls are %+v, want %+v", h.calls, wantCalls)
	}
	if err := h.view.differenceFrom(want); err != nil {
		return fmt.Errorf("the handler's view %w", err)
	}
	return nil
}
