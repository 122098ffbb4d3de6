package main

import (
	"strconv"
	"testing"

	"github.com/go-logr/logr"
	"go.uber.org/goleak"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	goleak.VerifyTestMain(m)
}

func stockSource(informers cache.Cache, namespace string) source.Source {
	inNamespace := predicate.NewPredicateFuncs(func(widget client.Object) bool { return widget.GetNamespace() == namespace })
	return source.Kind[client.Object](informers, newWidget(), &handler.EnqueueRequestForObject{}, inNamespace)
}

func TestScopedSourceEndsWithItsController(t *testing.T) {
	f := start(t, scopedSource)
	f.comeAndGo("scoped", 3)
	f.eventually("only the supervisor's handler is left", func() bool { return f.handlers() == 1 })
}

func TestStockSourceLeavesItsHandler(t *testing.T) {
	f := start(t, stockSource)
	f.comeAndGo("stock", 3)
	if got := f.handlers(); got != 1+3 {
		t.Errorf("%d handlers, want the supervisor's and one for each of 3 stopped controllers", got)
	}
}

func TestManagerListsInPages(t *testing.T) {
	f := start(t, scopedSource)
	f.mu.Lock()
	defer f.mu.Unlock()
	pages := 0
	for _, query := range f.queries {
		if query.Has("sendInitialEvents") {
			t.Errorf("asked for a streaming list: %v", query)
		}
		if !query.Has("watch") {
			pages++
			if query.Get("limit") != strconv.Itoa(pageSize) || query.Has("resourceVersion") {
				t.Errorf("not a page of a consistent read: %v", query)
			}
		}
	}
	if objects := len(f.informer.GetStore().List()); pages < 3 || pages != (objects+pageSize-1)/pageSize {
		t.Errorf("%d widgets came in %d pages, want at least 3 pages of %d", objects, pages, pageSize)
	}
}
