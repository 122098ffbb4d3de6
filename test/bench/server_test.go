package bench

import (
	"context"
	"encoding/json"
	"os"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/bench/internal/load"
	"example.com/reinform/test/bench/internal/measure"
)

// A real API server, which the compare command runs in other processes, serves
// workflows as JSON over TLS.
func BenchmarkServer(b *testing.B) {
	description := os.Getenv(load.ServerVariable)
	if description == "" {
		b.Skip("only the compare command starts a server")
	}
	var server load.Server
	check(b, json.Unmarshal([]byte(description), &server))
	b.Run("typed", func(b *testing.B) { serverRounds(b, server, load.TypedWorkflows) })
	b.Run("unstructured", func(b *testing.B) { serverRounds(b, server, load.UnstructuredWorkflows) })
}

// serverRounds syncs one informer. Another starts from an empty list at a version
// from before the objects were made, so that it gets them as watch events and no
// writer shares the measured process.
func serverRounds(b *testing.B, server load.Server, route load.Route) {
	current := listWatch(b, route, &rest.Config{
		Host: server.Host, BearerToken: server.Token, TLSClientConfig: rest.TLSClientConfig{CAData: server.CA}, QPS: -1,
	})
	// This also opens the connection, which is not to be measured.
	empty, err := current.ListWithContext(b.Context(), metav1.ListOptions{ResourceVersion: "0", LabelSelector: "no-such-label"})
	check(b, err)
	empty.(metav1.ListInterface).SetResourceVersion(server.EmptyVersion)
	behind := &cache.ListWatch{
		ListWithContextFunc:  func(context.Context, metav1.ListOptions) (runtime.Object, error) { return empty, nil },
		WatchFuncWithContext: current.WatchWithContext,
	}
	catchUp := func(meter *measure.Meter, informer cache.SharedInformer) {
		var finish func()
		meter.Span(server.Workflows, func() { finish = syncAudience(b, informer, load.NewAudience(1), server.Workflows) })
		finish()
	}
	var syncing, watching measure.Meter
	for b.Loop() {
		catchUp(&syncing, routeInformer(route, current, true))
		catchUp(&watching, routeInformer(route, behind, false))
	}
	syncing.Report(b)
	b.ReportMetric(watching.CPU(), "event-cpu-ns")
}
