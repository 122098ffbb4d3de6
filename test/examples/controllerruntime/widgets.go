package main

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const seenAnnotation = "example.com/seen"

var widgetKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}

func newWidget() *unstructured.Unstructured {
	widget := &unstructured.Unstructured{}
	widget.SetGroupVersionKind(widgetKind)
	return widget
}

// annotator is the work of a namespace's controller: it marks each widget as seen.
func annotator(reader client.Reader, writer client.Writer) reconcile.Func {
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		widget := newWidget()
		if err := reader.Get(ctx, request.NamespacedName, widget); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		meta := metav1.ObjectMeta{Annotations: widget.GetAnnotations()}
		if metav1.HasAnnotation(meta, seenAnnotation) {
			return reconcile.Result{}, nil
		}
		patch := client.MergeFrom(widget.DeepCopy())
		metav1.SetMetaDataAnnotation(&meta, seenAnnotation, "true")
		widget.SetAnnotations(meta.Annotations)
		return reconcile.Result{}, client.IgnoreNotFound(writer.Patch(ctx, widget, patch))
	}
}
