package main

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/reinform/test/demo/report"
	"example.com/reinform/test/internal/embedded"
)

const (
	tenants          = 1000
	widgetsPerTenant = 2
	widgetBytes      = 2 << 10
	deletedWidgets   = 20
	pageSize         = 250

	// The widget that is created last, and tells a controller to report.
	lastNamespace, lastName = "tenant-0", "last"
)

// tenantScene is the second scene: what is left of controllers that come and go
// on one shared informer, and how that informer relists.
type tenantScene struct {
	runs     []*controllerRun
	onServer map[string]string // resourceVersion by key, at the end
}

// controllerRun is one way to run the controller: a column of the table.
type controllerRun struct {
	process
	report report.Controller
}

func newTenantScene() *tenantScene {
	return &tenantScene{runs: []*controllerRun{
		{process: process{
			name: "upstream", build: upstreamBuild,
			explain: "AddEventHandler, and nothing removes the handler (as with controller-runtime's source.Kind)",
		}},
		{process: process{
			name: "upstream+remove", build: upstreamBuild, flags: []string{"-remove-by-hand"},
			explain: "the same, with a hand-written goroutine that calls RemoveEventHandler when the context ends",
		}},
		{process: process{
			name: "reinform", build: swappedBuild, flags: []string{fmt.Sprint("-page-size=", pageSize)},
			explain: fmt.Sprintf("AddContextEventHandlerWithOptions, and PagePolicy{Size: %d}", pageSize),
		}},
	}}
}

func widget(i int) *unstructured.Unstructured {
	return embedded.NewWidget(fmt.Sprint("tenant-", i%tenants), fmt.Sprint("widget-", i/tenants), widgetBytes)
}

func (s *tenantScene) steps(d *demo) []step {
	return []step{
		{fmt.Sprintf("Scene 2: creating %d widgets", tenants*widgetsPerTenant), func(ctx context.Context) error {
			return d.server.Load(ctx, tenants*widgetsPerTenant, widget)
		}},
		{fmt.Sprintf("Scene 2: starting and stopping %d controllers in each build", tenants), func(ctx context.Context) error {
			return s.runControllers(ctx, d.work)
		}},
	}
}

// runControllers runs the builds at once, so that all see the same history.
func (s *tenantScene) runControllers(ctx context.Context, w *workspace) error {
	for _, r := range s.runs {
		if err := r.start(ctx, w, "controller", "-tenants", fmt.Sprint(tenants), "-last", lastNamespace+"/"+lastName); err != nil {
			return err
		}
	}
	for _, r := range s.runs {
		if _, err := r.awaitLine(ctx); err != nil {
			return err
		}
	}
	return nil
}

// afterRestart changes the collection while the watches are down.
func (s *tenantScene) afterRestart(ctx context.Context, server *embedded.Server) error {
	widgets := server.Client().Resource(embedded.Widgets)
	for i := range deletedWidgets {
		w := widget(i)
		if err := widgets.Namespace(w.GetNamespace()).Delete(ctx, w.GetName(), metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	if _, err := widgets.Namespace(lastNamespace).Create(ctx, embedded.NewWidget(lastNamespace, lastName, widgetBytes), metav1.CreateOptions{}); err != nil {
		return err
	}
	list, err := widgets.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	s.onServer = map[string]string{}
	for _, w := range list.Items {
		s.onServer[w.GetNamespace()+"/"+w.GetName()] = w.GetResourceVersion()
	}
	return nil
}

func (s *tenantScene) collect(ctx context.Context) error {
	for _, r := range s.runs {
		if err := r.awaitReport(ctx, &r.report); err != nil {
			return err
		}
	}
	return nil
}

func (s *tenantScene) stop() {
	for _, r := range s.runs {
		r.stop()
	}
}
