// These tests run in a swapped module, against a throwaway server that ../../swapped_test.go starts.
package user

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"
	_ "unsafe" // for go:linkname

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/features"
	featuretesting "k8s.io/client-go/features/testing"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

const (
	enabledVariable = "REINFORM_FAST_DECODE"
	objects         = 5 // of each resource that the tests create
)

var server = flag.String("server", "", "the server's Host, Token and CA, in JSON")

//go:linkname counts k8s.io/client-go/internal/reinform/decode.Counts
func counts() (taken, declined uint64)

func newConfig(t *testing.T, contentType string) *rest.Config {
	var access struct {
		Host, Token string
		CA          []byte
	}
	must(t, json.Unmarshal([]byte(*server), &access))
	config := &rest.Config{Host: access.Host, BearerToken: access.Token, QPS: -1, WarningHandler: rest.NoWarnings{}}
	config.CAData, config.ContentType = access.CA, contentType
	return config
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(t.Context(), 5*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil }) != nil {
		t.Fatal("timed out waiting until ", what)
	}
}

// apply creates or keeps an object that is given in JSON.
func apply(t *testing.T, resource schema.GroupVersionResource, namespace, text string) {
	var obj unstructured.Unstructured
	must(t, obj.UnmarshalJSON([]byte(text)))
	client := dynamic.NewForConfigOrDie(newConfig(t, "")).Resource(resource).Namespace(namespace)
	eventually(t, "the server takes "+text, func() bool { // a new resource is not served at once
		_, err := client.Apply(t.Context(), obj.GetName(), &obj, metav1.ApplyOptions{FieldManager: "test", Force: true})
		if err != nil {
			t.Log(err)
		}
		return err == nil
	})
}

// start runs an informer until the test ends.
func start(t *testing.T, informer cache.SharedInformer) cache.SharedInformer {
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(t.Context()) })
	t.Cleanup(running.Wait)
	return informer
}

// A source is a way to get a running informer, and how much of its input the fast path must take.
type source struct {
	name         string
	start        func(t *testing.T) cache.SharedInformer
	lists, watch bool
}

// check runs an informer with the fast path off and another with it on, by list and by stream. Both
// must hold the same objects, one of which came in a watch.
func (s source) check(t *testing.T, resource schema.GroupVersionResource) {
	inBothModes(t, s.name, func(t *testing.T, streams bool) {
		taken := countTaken(t)

		t.Setenv(enabledVariable, "false")
		stock := s.start(t)
		eventually(t, "the stock informer has synced", stock.HasSynced)
		update(t, resource, stock) // so its watch is open
		if n := taken(); n != 0 {
			t.Errorf("%d objects were taken with the fast path off", n)
		}

		t.Setenv(enabledVariable, "")
		fast := s.start(t)
		eventually(t, "the fast informer has synced", fast.HasSynced)
		// A stream is a watch, but an old server refuses it.
		if n := taken(); s.lists && n < objects || !s.lists && n != 0 && !(streams && s.watch) {
			t.Errorf("%d objects were taken in the sync", n)
		}
		update(t, resource, stock, fast)
		if n := taken(); (n > 0) != s.watch {
			t.Errorf("%d objects were taken in the watch", n)
		}
		if n := compareStores(t, stock.GetStore(), fast.GetStore()); n != objects {
			t.Errorf("%d objects were compared", n)
		}
	})
}

func inBothModes(t *testing.T, name string, test func(t *testing.T, streams bool)) {
	for _, streams := range []bool{false, true} {
		t.Run(fmt.Sprintf("%s/streams=%v", name, streams), func(t *testing.T) {
			featuretesting.SetFeatureDuringTest(t, features.WatchListClient, streams)
			test(t, streams)
		})
	}
}

// countTaken returns a function that counts the objects taken since its last call. The test fails if
// any is declined.
func countTaken(t *testing.T) func() uint64 {
	last, declinedBefore := counts()
	t.Cleanup(func() {
		if _, declined := counts(); declined != declinedBefore {
			t.Errorf("%d objects were declined", declined-declinedBefore)
		}
	})
	return func() uint64 {
		before := last
		last, _ = counts()
		return last - before
	}
}

var updates int

// update changes one object, and waits until the informers have it.
func update(t *testing.T, resource schema.GroupVersionResource, informers ...cache.SharedInformer) {
	updates++
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{"update":"%d"}}}`, updates)
	client := dynamic.NewForConfigOrDie(newConfig(t, "")).Resource(resource).Namespace("default")
	updated, err := client.Patch(t.Context(), "object-0", types.MergePatchType, patch, metav1.PatchOptions{})
	must(t, err)
	for _, informer := range informers {
		eventually(t, "the update arrives", func() bool {
			obj, exists, _ := informer.GetStore().GetByKey("default/object-0")
			return exists && obj.(metav1.Object).GetResourceVersion() == updated.GetResourceVersion()
		})
	}
}

// compareStores returns how many objects the stores hold at the same resourceVersion.
func compareStores(t *testing.T, stock, fast cache.Store) (compared int) {
	for _, want := range stock.List() {
		got, exists, _ := fast.Get(want)
		if !exists || got.(metav1.Object).GetResourceVersion() != want.(metav1.Object).GetResourceVersion() {
			continue
		}
		if compared++; !reflect.DeepEqual(want, got) {
			t.Errorf("(-stock +fast):\n%s", cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })))
		}
	}
	return compared
}
