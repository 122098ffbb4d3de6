package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	upstream "k8s.io/client-go/tools/cache"

	"example.com/reinform/cache"
)

// An outage lets each source's connection be refused once, and holds its next request until the
// server is back and has changed. That keeps backoffs short, and the changes out of any watch.
type outage struct {
	killing sync.RWMutex // keeps requests from a server that is half dead
	over    chan struct{}
	sources int32
	waiting atomic.Int32
}

func wasRefused(e exchange) bool { return utilnet.IsConnectionRefused(e.err) }

func (o *outage) newSource(c *cluster, v variant) *source {
	s := v.newSource(c)
	o.sources++
	s.before = func(ctx context.Context, _ *metav1.ListOptions) error {
		o.killing.RLock()
		refused := slices.ContainsFunc(s.exchanges(), wasRefused)
		o.killing.RUnlock()
		if !refused {
			return nil
		}
		o.waiting.Add(1)
		select {
		case <-o.over:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return s
}

func (o *outage) run(t *testing.T, c *cluster) {
	c.advance(t) // the new watch cache starts here, after every source's version
	o.killing.Lock()
	c.Stop()
	o.killing.Unlock()
	eventually(t, func() error {
		if waiting := o.waiting.Load(); waiting != o.sources {
			return fmt.Errorf("%d of %d sources have retried a refused connection", waiting, o.sources)
		}
		return nil
	})
	c.Resume(t)
	changeThree(t, c)
	c.settle(t)
	close(o.over)
}

func sinceOutage(s *source) []exchange {
	log := s.exchanges()
	return log[slices.IndexFunc(log, wasRefused)+1:]
}

// startPagedReflector runs a reflector with WatchListPageSize, and returns its store.
func (v variant) startPagedReflector(t *testing.T, s *source) store {
	if v.upstream {
		objects := upstream.NewStore(upstream.MetaNamespaceKeyFunc)
		reflector := upstream.NewReflector(s, &corev1.ConfigMap{}, objects, 0)
		reflector.WatchListPageSize = pageSize
		runUntilCleanup(t, reflector.RunWithContext)
		return objects
	}
	objects := cache.NewStore(cache.MetaNamespaceKeyFunc)
	reflector := cache.NewReflectorWithOptions(s, &corev1.ConfigMap{}, objects, cache.ReflectorOptions{PagePolicy: v.policy})
	reflector.WatchListPageSize = pageSize
	runUntilCleanup(t, reflector.RunWithContext)
	return objects
}

// After a restart the server ends a watch from the old version with 410. Informers relist and catch
// up. A reflector with WatchListPageSize lists exactly the old version: upstream again and again, ours
// once, and not at all with a policy.
func TestRestart(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	c.fill(t)
	o := &outage{over: make(chan struct{})}

	wantRelist := requestsByVariant(c, "stream at N", "list at N: 1500 items", "watch at N")
	informers := map[variant]*informer{}
	for v := range wantRelist {
		informers[v] = v.startInformer(t, o.newSource(c, v))
	}
	sources, stores := map[variant]*source{}, map[variant]store{}
	for _, v := range []variant{upstreamListing, oursListing, oursPaging} {
		sources[v] = o.newSource(c, v)
		stores[v] = v.startPagedReflector(t, sources[v])
		eventually(t, sources[v].checkWatching)
	}
	before := c.contents(t)
	for _, i := range informers {
		i.await(t, before, calls{initial: objectCount})
	}

	// A watch that ends at once with no event is followed by a list, not by another watch.
	c.put(t, objectName(0), "second")
	before = c.contents(t)
	for _, i := range informers {
		i.await(t, before, calls{initial: objectCount, changed: 1})
	}
	for _, s := range stores {
		eventually(t, func() error { return contentsOfStore(s).differenceFrom(before) })
	}

	o.run(t, c)
	after := c.contents(t)

	for v, i := range informers {
		t.Run("relist/"+v.String(), func(t *testing.T) {
			i.await(t, after, calls{initial: objectCount, added: 1, changed: 2, unchanged: objectCount - 2, tombstone: 1})
			expect(t, "requests", transcript(sinceOutage(i.source)), slices.Concat([]string{"watch at N"}, wantRelist[v]))
		})
	}

	round := []string{"watch at N", "list at N limit 500: 500 items and a token", middlePage, lastPage}
	t.Run("stale loop/"+upstreamListing.String(), func(t *testing.T) {
		want := slices.Concat(round, round, []string{"watch at N"})
		var log []exchange
		eventually(t, func() error {
			if log = sinceOutage(sources[upstreamListing]); len(log) < len(want) {
				return fmt.Errorf("no second round in %q", transcript(log))
			}
			return nil
		})
		expect(t, "requests", transcript(log[:len(want)]), want)
		expect(t, "the version after two relists", log[len(want)-1].options.ResourceVersion, log[0].options.ResourceVersion)
		if err := contentsOfStore(stores[upstreamListing]).differenceFrom(before); err != nil {
			t.Errorf("against the server before its restart, the store %v", err)
		}
	})
	t.Run("one stale round/"+oursListing.String(), func(t *testing.T) {
		eventually(t, func() error { return contentsOfStore(stores[oursListing]).differenceFrom(after) })
		eventually(t, sources[oursListing].checkWatching)
		expect(t, "requests", transcript(sinceOutage(sources[oursListing])), slices.Concat(round, []string{"watch at N"}, wantRelist[oursPaging]))
	})
	t.Run("no stale loop/"+oursPaging.String(), func(t *testing.T) {
		c.put(t, "later", "first")
		latest := c.contents(t)
		eventually(t, func() error { return contentsOfStore(stores[oursPaging]).differenceFrom(latest) })
		eventually(t, sources[oursPaging].checkWatching)
		expect(t, "requests", transcript(sinceOutage(sources[oursPaging])), slices.Concat([]string{"watch at N"}, wantRelist[oursPaging]))
	})
}
