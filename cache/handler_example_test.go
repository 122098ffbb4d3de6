package cache_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"example.com/reinform/cache"
)

func ExampleScope() {
	byTenant := func(obj any) ([]string, error) { return []string{obj.(*corev1.Pod).Labels["tenant"]}, nil }
	options := cache.SharedIndexInformerOptions{Indexers: cache.Indexers{"tenant": byTenant}}
	informer, source, stop := syncedInformer(options, pod("web", "blue"), pod("db", "green"))
	defer stop()

	ctx, leave := context.WithCancel(context.Background())
	defer leave()
	told := make(chan string, 2)
	_, err := cache.AddContextEventHandlerWithOptions(ctx, informer, cache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { told <- "blue has " + obj.(*corev1.Pod).Name },
		DeleteFunc: func(obj any) { told <- "blue has lost " + obj.(*corev1.Pod).Name },
	}, cache.HandlerOptions{Name: "billing", Scope: cache.Scope{Index: "tenant", Value: "blue"}})
	check(err)

	source.Modify(pod("web", "green"))
	fmt.Println(<-told)
	fmt.Println(<-told)
	// Output:
	// blue has web
	// blue has lost web
}
