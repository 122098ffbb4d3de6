package main

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/reinform/test/internal/embedded"
)

const (
	// The widget that is created last, and tells a controller to report.
	lastNamespace, lastName = "tenant-0", "last"
	deletedWidgets          = 20

	// patience bounds a step in which a faulty build could hang.
	patience = 5 * time.Minute
)

func widget(i int) *unstructured.Unstructured {
	return embedded.NewWidget(fmt.Sprint("tenant-", i%tenants), fmt.Sprint("widget-", i/tenants), widgetBytes)
}

func (d *demo) startServer(ctx context.Context) (err error) {
	if d.server, err = embedded.Start(ctx); err != nil {
		return err
	}
	if err := d.server.WriteKubeconfig(d.work.path("kubeconfig")); err != nil {
		return err
	}
	return d.server.Load(ctx, tenants*widgetsPerTenant, widget)
}

// runControllers runs the builds at once, so that all see the same history.
func (d *demo) runControllers(ctx context.Context) error {
	for _, b := range d.builds {
		err := b.start(ctx, d.work, "-kubeconfig", d.work.path("kubeconfig"), "-tenants", fmt.Sprint(tenants), "-last", lastNamespace+"/"+lastName)
		if err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, b := range d.builds {
		if _, err := b.awaitLine(ctx); err != nil {
			return err
		}
	}
	return nil
}

// relist expires every watch and changes the collection while they are down.
func (d *demo) relist(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := d.server.Restart(ctx); err != nil {
		return err
	}
	widgets := d.server.Client().Resource(embedded.Widgets)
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
	d.onServer = map[string]string{}
	for _, w := range list.Items {
		d.onServer[w.GetNamespace()+"/"+w.GetName()] = w.GetResourceVersion()
	}
	for _, b := range d.builds {
		if err := b.awaitReport(ctx); err != nil {
			return err
		}
	}
	return nil
}
