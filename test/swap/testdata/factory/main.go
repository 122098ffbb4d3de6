// This program calls both additions on an informer from a generated factory.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// servePods serves two pods, one to a page, and a watch with no events.
func servePods(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	query := r.URL.Query()
	if query.Has("watch") {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		return
	}
	fmt.Printf("list limit=%s continue=%s\n", query.Get("limit"), query.Get("continue"))
	name, next := "a", "more"
	if query.Has("continue") {
		name, next = "b", ""
	}
	must(json.NewEncoder(w).Encode(corev1.PodList{
		ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: next},
		Items:    []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: name}}},
	}))
}

func main() {
	server := httptest.NewServer(http.HandlerFunc(servePods))
	defer server.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	factory := informers.NewSharedInformerFactory(kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL}), 0)
	must(cache.SetPagePolicy(factory.Core().V1().Pods().Informer(), cache.PagePolicy{Size: 1}))

	var byMethod, byFunction int
	count := func(n *int) cache.ResourceEventHandler {
		return cache.ResourceEventHandlerFuncs{AddFunc: func(any) { *n++ }}
	}
	first, err := factory.Core().V1().Pods().Informer().AddContextEventHandlerWithOptions(ctx, count(&byMethod), cache.HandlerOptions{})
	must(err)
	second, err := cache.AddContextEventHandlerWithOptions(ctx, factory.Core().V1().Pods().Informer(), count(&byFunction), cache.HandlerOptions{})
	must(err)

	factory.Start(ctx.Done())
	cache.WaitForCacheSync(ctx.Done(), first.HasSynced, second.HasSynced)
	fmt.Println("adds:", byMethod, byFunction)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
