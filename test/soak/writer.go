package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"example.com/reinform/test/internal/embedded"
)

const (
	slots       = 300 // names in use
	deleteOneIn = 4   // of the writes to a widget that exists
	moveOneIn   = 4   // of the patches, which give a widget to some tenant
	tenants     = 10
	tenantLabel = "tenant" // also the name of its index
)

func tenantName(n int) string { return fmt.Sprint("tenant-", n%tenants) }

func tenantOf(obj any) string { return objectIn(obj).GetLabels()[tenantLabel] }

// writer creates, changes and deletes widgets under a fixed set of names.
type writer struct {
	server           *embedded.Server
	random           *rand.Rand
	writes, failures int
}

// widget has the field that writes change, so that they do not make it larger.
func widget(slot int) *unstructured.Unstructured {
	w := embedded.NewWidget(fmt.Sprint("ns-", slot%7), fmt.Sprint("widget-", slot), 200)
	w.Object["spec"].(map[string]any)["value"] = int64(0)
	w.SetLabels(map[string]string{tenantLabel: tenantName(slot)})
	return w
}

// load creates as many widgets as the writes will keep, so that the heap starts level.
func (w *writer) load(ctx context.Context) error {
	return w.server.Load(ctx, slots*deleteOneIn/(deleteOneIn+1), widget)
}

// write only counts a failure, since the server is down at times.
func (w *writer) write(ctx context.Context) error {
	target := widget(w.random.IntN(slots))
	widgets := w.server.Client().Resource(embedded.Widgets).Namespace(target.GetNamespace())
	var err error
	if w.random.IntN(deleteOneIn) == 0 {
		err = widgets.Delete(ctx, target.GetName(), metav1.DeleteOptions{})
	} else {
		patch := fmt.Appendf(nil, `{"spec":{"value":%d}}`, w.random.Int32())
		if w.random.IntN(moveOneIn) == 0 {
			patch = fmt.Appendf(nil, `{"metadata":{"labels":{%q:%q}}}`, tenantLabel, tenantName(w.random.IntN(tenants)))
		}
		_, err = widgets.Patch(ctx, target.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	}
	if apierrors.IsNotFound(err) {
		_, err = widgets.Create(ctx, target, metav1.CreateOptions{})
	}
	if err != nil {
		w.failures++
	} else {
		w.writes++
	}
	return ctx.Err()
}
