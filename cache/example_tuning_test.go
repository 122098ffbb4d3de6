package cache_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/cache"
)

func ExampleSetDefaultTuning() {
	restore := cache.SetDefaultTuning(func(example runtime.Object, tuning *cache.Tuning) {
		if _, ok := example.(*corev1.Pod); ok {
			tuning.PagePolicy.Size = 500
		}
	})
	defer restore()

	// A library or a factory constructs the informer.
	informer := cache.NewSharedInformer(listOnly(func(options metav1.ListOptions) (runtime.Object, error) {
		fmt.Println("limit", options.Limit)
		return &corev1.PodList{}, nil
	}), &corev1.Pod{}, 0)
	defer run(informer)()
	check(cache.WaitForSync(context.Background(), informer))
	// Output: limit 500
}

func ExampleTune_backoff() {
	attempts := 0
	informer := cache.NewSharedInformer(listOnly(func(metav1.ListOptions) (runtime.Object, error) {
		if attempts++; attempts < 10 {
			return nil, errors.New("not yet")
		}
		return &corev1.PodList{}, nil
	}), &corev1.Pod{}, 0)
	// With the default waits, nine failures would take minutes.
	check(cache.Tune(informer, func(tuning *cache.Tuning) { tuning.Backoff = &wait.Backoff{Duration: time.Millisecond} }))
	defer run(informer)()
	check(cache.WaitForSync(context.Background(), informer))
	fmt.Println("synced at attempt", attempts)
	// Output: synced at attempt 10
}

// failingOnce is a ListerWatcher whose first watch gets a 503.
type failingOnce struct {
	listOnly
	watches chan int
	count   int
}

func (f *failingOnce) Watch(metav1.ListOptions) (watch.Interface, error) {
	if f.count++; f.count == 1 {
		return nil, apierrors.NewServiceUnavailable("restarting")
	}
	f.watches <- f.count
	return watch.NewFake(), nil
}

func ExampleTune_resumeWatches() {
	server := &failingOnce{watches: make(chan int), listOnly: func(metav1.ListOptions) (runtime.Object, error) {
		fmt.Println("list")
		return &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}}, nil
	}}
	informer := cache.NewSharedInformer(server, &corev1.Pod{}, 0)
	check(cache.Tune(informer, func(tuning *cache.Tuning) {
		tuning.ResumeWatches = true
		tuning.Backoff = &wait.Backoff{Duration: time.Millisecond}
	}))
	defer run(informer)()
	fmt.Println("watch", <-server.watches)
	// Output:
	// list
	// watch 2
}

func ExampleTune_indexLabels() {
	informer := cache.NewSharedIndexInformer(listOnly(func(metav1.ListOptions) (runtime.Object, error) {
		return &corev1.PodList{Items: []corev1.Pod{*pod("web", "blue"), *pod("db", "green")}}, nil
	}), &corev1.Pod{}, 0, nil)
	check(cache.Tune(informer, func(tuning *cache.Tuning) { tuning.IndexLabels = []string{"tenant"} }))
	defer run(informer)()
	check(cache.WaitForSync(context.Background(), informer))

	// This reads only the pods of that tenant, as a generated lister's List would.
	selector := labels.SelectorFromSet(labels.Set{"tenant": "green"})
	check(cache.ListAll(informer.GetIndexer(), selector, func(obj any) { fmt.Println(obj.(*corev1.Pod).Name) }))
	// Output: db
}

func ExampleTune_skipUndecodable() {
	// The server holds a pod whose priority is a string.
	informer := cache.NewSharedInformer(servedAsJSON(`{"apiVersion": "v1", "kind": "PodList", "items": [
		{"metadata": {"name": "web"}},
		{"metadata": {"name": "odd"}, "spec": {"priority": "high"}}
	]}`), &corev1.Pod{}, 0)
	check(cache.Tune(informer, func(tuning *cache.Tuning) { tuning.SkipUndecodable = true }))
	defer run(informer)()
	check(cache.WaitForSync(context.Background(), informer))
	fmt.Println(informer.GetStore().ListKeys())
	// Output: [web]
}

func ExampleStatuses() {
	_, _, stop := syncedInformer(cache.SharedIndexInformerOptions{}, pod("web", "blue"))
	defer stop()
	for _, status := range cache.Statuses() {
		fmt.Println(status.Role, status.Name, status.Synced, status.Objects)
	}
	// Output: SharedInformer *v1.Pod true 1
}
