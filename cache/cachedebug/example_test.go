package cachedebug_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/reinform/cache"
	"example.com/reinform/cache/cachedebug"
	framework "example.com/reinform/cache/testing"
)

func ExampleHandler() {
	// Add it to a mux that you already serve, such as that of your metrics.
	mux := http.NewServeMux()
	mux.Handle("/debug/informers", cachedebug.Handler())

	// It finds every running informer, whoever constructed it.
	source := framework.NewFakeControllerSource()
	defer source.Shutdown()
	source.Add(&corev1.Pod{})
	informer := cache.NewSharedInformer(source, &corev1.Pod{}, 0)
	ctx, stop := context.WithCancel(context.Background())
	var running wait.Group
	running.StartWithContext(ctx, informer.RunWithContext)
	defer running.Wait()
	defer stop()
	if err := cache.WaitForSync(ctx, informer); err != nil {
		panic(err)
	}

	reply := httptest.NewRecorder()
	mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/debug/informers?format=json", nil))
	var report struct {
		Informers []struct {
			Name, State string
			Objects     int
		}
	}
	if err := json.NewDecoder(reply.Body).Decode(&report); err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", report.Informers)
	// Output: [{Name:*v1.Pod State:ok Objects:1}]
}
