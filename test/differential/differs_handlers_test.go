package differential

import (
	"bytes"
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	corev1 "k8s.io/api/core/v1"
	upstreamcache "k8s.io/client-go/tools/cache"

	ourcache "example.com/reinform/cache"
)

// A resync says nothing new, and one for every period that a handler is stuck takes memory without bound.
func TestDiffersResyncSkipsBusyHandler(t *testing.T) {
	onBoth(t, outcomes{upstream: "slow 30, prompt 30", ours: "slow 3, prompt 30"}, func(s *scene) string {
		s.options.Resync = 10 * time.Second
		var slow, prompt int
		release := make(chan struct{})
		s.informer(onEvent(func(kind string, _ any) {
			if kind == "update" {
				<-release
				slow++
			}
		}), onEvent(func(kind string, _ any) {
			if kind == "update" {
				prompt++
			}
		}))
		pass(100 * time.Second)
		close(release)
		synctest.Wait()
		return fmt.Sprintf("slow %d, prompt %d", slow, prompt)
	})
}

// t.Fatal in a handler ends its goroutine. Upstream goes on queueing for it, and so keeps every
// version of every object.
func TestDiffersGoexitFreesBacklog(t *testing.T) {
	onBoth(t, outcomes{upstream: "1 call, old version held=true", ours: "1 call, old version held=false"}, func(s *scene) string {
		calls := 0
		informer := s.informer(onEvent(func(string, any) {
			calls++
			runtime.Goexit()
		}))
		s.server.Put("", "d", nil)
		synctest.Wait()
		cached, _, _ := informer.Indexer().GetByKey("d")
		old := weak.Make(cached.(*corev1.ConfigMap))
		for range 3 {
			s.server.Put("", "d", nil)
			synctest.Wait()
		}
		runtime.GC()
		return fmt.Sprintf("%d call, old version held=%t", calls, old.Value() != nil)
	})
}

// Removal drops the backlog, and a call that has not begun is part of it.
func TestDiffersRemovalEndsPauseAfterPanic(t *testing.T) {
	onBoth(t, outcomes{upstream: "calls: 2", ours: "calls: 1"}, func(s *scene) string {
		var calls atomic.Int64
		informer := s.informer()
		registration := s.add(informer, onEvent(func(string, any) {
			calls.Add(1)
			panic("boom")
		}))
		synctest.Wait()
		if err := informer.RemoveHandler(registration); err != nil {
			return err.Error()
		}
		pass(time.Minute)
		return fmt.Sprint("calls: ", calls.Load())
	})
}

// Upstream crashes while it looks for the handler's name. It accepts every other nil handler.
func TestDiffersNilHandlerFuncsAreAccepted(t *testing.T) {
	onBoth(t, outcomes{upstream: "panic", ours: "error: <nil>"}, func(s *scene) (outcome string) {
		defer func() {
			if recover() != nil {
				outcome = "panic"
			}
		}()
		var err error
		if s.Ours() {
			_, err = ourcache.NewSharedInformer(nil, nil, 0).AddEventHandler((*ourcache.ResourceEventHandlerFuncs)(nil))
		} else {
			_, err = upstreamcache.NewSharedInformer(nil, nil, 0).AddEventHandler((*upstreamcache.ResourceEventHandlerFuncs)(nil))
		}
		return fmt.Sprint("error: ", err)
	})
}

// Platforms keep tens of thousands of handlers, nearly all idle.
func TestDiffersIdleHandlersHaveNoGoroutines(t *testing.T) {
	onBoth(t, outcomes{upstream: "200 more goroutines", ours: "0 more goroutines"}, func(s *scene) string {
		informer := s.informer()
		inBubble := func() int { return bytes.Count(allStacks(), []byte(", synctest bubble ")) }
		before := inBubble()
		for range 100 {
			s.add(informer, onEvent(func(string, any) {}))
		}
		synctest.Wait()
		return fmt.Sprint(inBubble()-before, " more goroutines")
	})
}

// A goroutine cannot tell whether it is locked to its thread, so a worker cannot leave with one that is.
func TestDiffersHandlersShareThreads(t *testing.T) {
	onBoth(t, outcomes{upstream: "on a locked thread: false", ours: "on a locked thread: true"}, func(s *scene) string {
		informer := s.informer()
		synctest.Wait()
		locking := s.add(informer, onEvent(func(string, any) { runtime.LockOSThread() }))
		synctest.Wait()
		if err := informer.RemoveHandler(locking); err != nil {
			return err.Error()
		}
		var locked atomic.Bool
		s.add(informer, onEvent(func(string, any) {
			header := make([]byte, 100)
			locked.Store(bytes.Contains(header[:runtime.Stack(header, false)], []byte("locked to thread")))
		}))
		synctest.Wait()
		return fmt.Sprint("on a locked thread: ", locked.Load())
	})
}

// Tests on fake clients count on this pause, in which the fake's watch opens.
func TestWaitForCacheSyncKeepsUpstreamsTiming(t *testing.T) {
	const want = "[0s 100ms 200ms] true"
	onBoth(t, outcomes{upstream: want, ours: want}, func(s *scene) string {
		var asked []time.Duration
		start := time.Now()
		synced := s.WaitForCacheSync(s.ctx.Done(), func() bool {
			asked = append(asked, time.Since(start))
			return time.Since(start) > 105*time.Millisecond
		})
		return fmt.Sprint(asked, synced)
	})
}

// Upstream means to skip its own frames, but in the module cache its folder has a version in it, so
// every reflector gets the same name.
func TestDiffersDefaultReflectorName(t *testing.T) {
	onBoth(t, outcomes{upstream: "reflector.go", ours: "kit.go"}, func(s *scene) string {
		file, _, _ := strings.Cut(path.Base(s.NewReflector(s.options, s.newStore()).Name()), ":")
		return file
	})
}
