package tuning

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"example.com/reinform/test/internal/embedded"
)

// A mode is how informers get their first list when nothing is tuned.
type mode struct {
	name, gate string
	requests   []string
}

var modes = []mode{
	{"list", "KUBE_FEATURE_WatchListClient=false", []string{`list 500 at "0"`, "watch"}},
	{"stream", "KUBE_FEATURE_WatchListClient=true", []string{"stream"}},
}

var flavors = []string{"typed", "dynamic", "metadata"}

func TestVariablesAlone(t *testing.T) {
	s := suite{binary: build(t), server: embedded.StartForTest(t)}
	for _, s.mode = range modes {
		t.Run(s.mode.name+"/page size", s.pageSize)
		t.Run(s.mode.name+"/skip undecodable", func(t *testing.T) { s.skipUndecodable(t, "whole", s.mode.requests) })
	}
	t.Run("pages/skip undecodable", func(t *testing.T) {
		s.skipUndecodable(t, "paged", []string{`list 2 at ""`, "next 2", "next 2", "watch"}, "REINFORM_PAGE_SIZE=2")
	})
}

type suite struct {
	binary string
	server *embedded.Server
	mode   mode
}

func (s suite) start(t *testing.T, namespace string, env ...string) *process {
	return startProcess(t, s.binary, s.server, namespace, append(env, s.mode.gate)...)
}

func (s suite) pageSize(t *testing.T) {
	w := widgets{t, s.server, s.mode.name + "-pages"}
	for i := range 25 {
		w.create(fmt.Sprint("widget-", i), 1)
	}
	w.settle()
	inTens := []string{`list 10 at ""`, "next 10", "next 10", "watch"}
	for _, c := range []struct {
		value                string
		widgets, definitions []string
	}{
		{"", s.mode.requests, s.mode.requests},
		{"Widget=10", inTens, s.mode.requests},
		{"CustomResourceDefinition=7,Pod=3", s.mode.requests, []string{`list 7 at ""`, "watch"}},
		{"20,Widget=10", inTens, []string{`list 20 at ""`, "watch"}},
	} {
		t.Run(c.value, func(t *testing.T) {
			p := s.start(t, w.namespace, "REINFORM_PAGE_SIZE="+c.value)
			for _, flavor := range flavors {
				p.await(p.printed, flavor+"-widgets", "synced 25")
				p.expectRequests(flavor+"-widgets", c.widgets)
				p.await(p.printed, flavor+"-customresourcedefinitions", "synced 1")
				p.expectRequests(flavor+"-customresourcedefinitions", c.definitions)
			}
		})
	}
}

func (s suite) skipUndecodable(t *testing.T, name string, requests []string, env ...string) {
	const informer, misfit = "typed-widgets", "three"
	w := widgets{t, s.server, s.mode.name + "-" + name}
	w.create("a-mended", misfit)
	w.create("b-good", 1)
	w.create("c-breaks", 1)
	w.create("d-never-fits", misfit)
	w.create("e-breaks-and-goes", 1)
	w.settle()

	t.Run("without the variable", func(t *testing.T) {
		p := s.start(t, w.namespace, env...)
		if printed := p.await(p.printed, informer, "error"); !strings.Contains(printed[0], "cannot unmarshal string") {
			t.Errorf("printed %q, want a decoding error before anything else", printed)
		}
	})

	p := s.start(t, w.namespace, append(env, "REINFORM_SKIP_UNDECODABLE=Widget")...)
	atSync := p.await(p.printed, informer, "synced")
	expect(t, "the first list", slices.Sorted(slices.Values(atSync)), []string{"add b-good=1", "add c-breaks=1", "add e-breaks-and-goes=1", "synced 3"})
	p.await(p.printed, "dynamic-widgets", "synced 5")
	p.await(p.printed, "metadata-widgets", "synced 5")
	p.awaitLog("a-mended", "does not fit its Go type")

	w.set("c-breaks", misfit)
	w.set("e-breaks-and-goes", misfit)
	w.create("f-born-broken", misfit)
	w.set("b-good", 2)
	w.remove("e-breaks-and-goes")
	w.remove("d-never-fits")
	w.set("a-mended", 3)
	w.set("c-breaks", 4)
	w.create("g-last", 5)
	expect(t, "events", p.await(p.printed, informer, "add g-last")[len(atSync):], []string{
		"update b-good=1 to b-good=2",
		"delete e-breaks-and-goes=1",
		"add a-mended=3",
		"update c-breaks=1 to c-breaks=4",
		"add g-last=5",
	})
	p.awaitLog("f-born-broken", "does not fit its Go type")
	p.expectRequests(informer, requests) // so nothing was listed again
}

// widgets writes to one namespace. Its replicas may be a string, which does not fit the controller's type.
type widgets struct {
	t         *testing.T
	server    *embedded.Server
	namespace string
}

func (w widgets) client() dynamic.ResourceInterface {
	return w.server.Client().Resource(embedded.Widgets).Namespace(w.namespace)
}

func (w widgets) create(name string, replicas any) {
	widget := embedded.NewWidget(w.namespace, name, 0)
	widget.Object["spec"] = map[string]any{"replicas": replicas}
	_, err := w.client().Create(w.t.Context(), widget, metav1.CreateOptions{})
	must(w.t, err)
}

func (w widgets) set(name string, replicas any) {
	_, err := w.client().Patch(w.t.Context(), name, types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%#v}}`, replicas), metav1.PatchOptions{})
	must(w.t, err)
}

func (w widgets) remove(name string) {
	must(w.t, w.client().Delete(w.t.Context(), name, metav1.DeleteOptions{}))
}

// settle returns once a list at resourceVersion 0 has every write.
func (w widgets) settle() {
	latest, err := w.client().List(w.t.Context(), metav1.ListOptions{})
	must(w.t, err)
	must(w.t, wait.PollUntilContextTimeout(w.t.Context(), 10*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		cached, err := w.client().List(ctx, metav1.ListOptions{ResourceVersion: "0"})
		return err == nil && len(cached.Items) == len(latest.Items), err
	}))
}
