package cache_test

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/cache"
	framework "example.com/reinform/cache/testing"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func pod(name, tenant string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"tenant": tenant}}}
}

// run runs informer until stop is called.
func run(informer cache.SharedInformer) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// syncedInformer returns a running informer of an in-memory source that holds pods.
func syncedInformer(options cache.SharedIndexInformerOptions, pods ...*corev1.Pod) (cache.SharedIndexInformer, *framework.FakeControllerSource, func()) {
	source := framework.NewFakeControllerSource()
	for _, p := range pods {
		source.Add(p)
	}
	informer := cache.NewSharedIndexInformerWithOptions(source, &corev1.Pod{}, options)
	stop := run(informer)
	check(cache.WaitForSync(context.Background(), informer))
	return informer, source, func() {
		stop()
		source.Shutdown()
	}
}

// listOnly is a source that answers lists with list, and whose watches stay quiet.
type listOnly func(metav1.ListOptions) (runtime.Object, error)

func (f listOnly) List(options metav1.ListOptions) (runtime.Object, error) { return f(options) }
func (listOnly) Watch(metav1.ListOptions) (watch.Interface, error)         { return watch.NewFake(), nil }
func (listOnly) IsWatchListSemanticsUnSupported() bool                     { return true }

func ExampleAddContextEventHandlerWithOptions() {
	informer, _, stop := syncedInformer(cache.SharedIndexInformerOptions{}, pod("web", "blue"))
	defer stop()

	ctx, stopController := context.WithCancel(context.Background())
	handler := cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { fmt.Println("saw", obj.(*corev1.Pod).Name) }}
	registration, err := cache.AddContextEventHandlerWithOptions(ctx, informer, handler, cache.HandlerOptions{})
	check(err)
	cache.WaitForCacheSync(ctx.Done(), registration.HasSynced)
	stopController() // The handler is gone, and the informer runs on.

	_, err = cache.AddContextEventHandlerWithOptions(ctx, informer, handler, cache.HandlerOptions{})
	fmt.Println(err)
	// Output:
	// saw web
	// handler was not added because its context has ended: context canceled
}

func ExampleSetPagePolicy() {
	source := listOnly(func(options metav1.ListOptions) (runtime.Object, error) {
		fmt.Printf("resourceVersion=%q limit=%d continue=%q\n", options.ResourceVersion, options.Limit, options.Continue)
		if options.Continue == "" {
			return &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "next"}}, nil
		}
		return &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}}, nil
	})
	informer := cache.NewSharedInformer(source, &corev1.Pod{}, 0)
	check(cache.SetPagePolicy(informer, cache.PagePolicy{Size: 200, MinSize: 25}))
	defer run(informer)()
	check(cache.WaitForSync(context.Background(), informer))
	// Output:
	// resourceVersion="" limit=200 continue=""
	// resourceVersion="" limit=200 continue="next"
}

func ExampleStatusOf() {
	informer, _, stop := syncedInformer(cache.SharedIndexInformerOptions{}, pod("web", "blue"), pod("db", "blue"))
	defer stop()

	status, err := cache.StatusOf(informer)
	check(err)
	fmt.Println(status.Name, status.Phase, status.Synced, status.Objects, status.LastError)
	// Output: *v1.Pod Watching true 2 <nil>
}

func ExampleWaitForSync() {
	informer := cache.NewSharedInformer(listOnly(func(metav1.ListOptions) (runtime.Object, error) {
		return nil, apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("no role"))
	}), &corev1.Pod{}, 0)
	ctx, giveUp := context.WithTimeout(context.Background(), time.Minute)
	defer giveUp()
	// Giving up at the first failure only keeps this example short.
	check(informer.SetWatchErrorHandler(func(*cache.Reflector, error) { giveUp() }))
	defer run(informer)()

	err := cache.WaitForSync(ctx, informer)
	fmt.Println("missing role:", apierrors.IsForbidden(err))
	// Output: missing role: true
}

func ExampleReadyCheck() {
	informer := cache.NewSharedInformer(listOnly(func(metav1.ListOptions) (runtime.Object, error) {
		return &corev1.PodList{}, nil
	}), &corev1.Pod{}, 0)
	ready := cache.ReadyCheck(informer) // for manager.AddReadyzCheck("informers", ready)
	fmt.Println(ready(nil))

	defer run(informer)()
	check(cache.WaitForSync(context.Background(), informer))
	fmt.Println(ready(nil))
	// Output:
	// *v1.Pod has not synced (NotStarted)
	// <nil>
}

func Example_handlerProfile() {
	informer, _, stop := syncedInformer(cache.SharedIndexInformerOptions{})
	defer stop()

	profile := pprof.Lookup(cache.HandlerProfileName) // also served at /debug/pprof/reinform.handlers
	before := profile.Count()
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{})
	check(err)
	fmt.Println(profile.Count()-before, "more")
	// Output: 1 more
}

func ExampleHandlerOptions_coalesce() {
	informer, source, stop := syncedInformer(cache.SharedIndexInformerOptions{}, pod("web", "blue"))
	defer stop()

	busy, free, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	_, err := informer.AddEventHandlerWithOptions(cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) {
			close(busy)
			<-free
		},
		UpdateFunc: func(old, obj any) {
			fmt.Println("from", old.(*corev1.Pod).ResourceVersion, "to", obj.(*corev1.Pod).ResourceVersion)
			close(done)
		},
	}, cache.HandlerOptions{Coalesce: true})
	check(err)

	<-busy
	for range 9 {
		source.Modify(pod("web", "blue"))
	}
	check(cache.WaitForResourceVersion(context.Background(), informer, "10"))
	close(free)
	<-done
	// Output: from 1 to 10
}

func ExampleWaitForResourceVersion() {
	informer, source, stop := syncedInformer(cache.SharedIndexInformerOptions{})
	defer stop()

	written := pod("web", "blue")
	source.Add(written) // gives it a version, as a server's reply would
	check(cache.WaitForResourceVersion(context.Background(), informer, written.ResourceVersion))
	fmt.Println(informer.GetStore().ListKeys())
	// Output: [web]
}

func ExampleSharedIndexInformerOptions_keyFuncAndFilter() {
	informer, _, stop := syncedInformer(cache.SharedIndexInformerOptions{
		KeyFunc: func(obj any) (string, error) {
			p := obj.(*corev1.Pod)
			return p.Labels["tenant"] + "|" + p.Name, nil
		},
		Filter: func(obj any) bool { return obj.(*corev1.Pod).Labels["tenant"] != "" },
	}, pod("web", "blue"), pod("db", "green"), pod("dns", ""))
	defer stop()

	fmt.Println(slices.Sorted(slices.Values(informer.GetStore().ListKeys())))
	// Output: [blue|web green|db]
}

func ExampleForceRelist() {
	versions := make(chan string, 2)
	informer := cache.NewSharedInformer(listOnly(func(options metav1.ListOptions) (runtime.Object, error) {
		versions <- options.ResourceVersion
		return &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}}, nil
	}), &corev1.Pod{}, 0)
	defer run(informer)()
	fmt.Printf("first list at %q\n", <-versions)

	check(cache.ForceRelist(informer))
	fmt.Printf("forced list at %q\n", <-versions)
	// Output:
	// first list at "0"
	// forced list at ""
}
