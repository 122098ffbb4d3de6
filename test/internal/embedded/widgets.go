package embedded

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Widgets is the resource that every server has. Its kind is Widget, it takes
// any fields, and it is namespaced; a namespace need not be created first.
var Widgets = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}

const widgetDefinition = `{
	"apiVersion": "apiextensions.k8s.io/v1",
	"kind": "CustomResourceDefinition",
	"metadata": {"name": "widgets.example.com"},
	"spec": {
		"group": "example.com",
		"scope": "Namespaced",
		"names": {"plural": "widgets", "kind": "Widget"},
		"versions": [{
			"name": "v1", "served": true, "storage": true,
			"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
		}]
	}
}`

// NewWidget returns a widget whose spec.payload is payloadBytes long.
func NewWidget(namespace, name string, payloadBytes int) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": Widgets.GroupVersion().String(),
		"kind":       "Widget",
		"metadata":   map[string]any{"namespace": namespace, "name": name},
		"spec":       map[string]any{"payload": strings.Repeat("x", payloadBytes)},
	}}
}

// Load creates count widgets, a few at a time. It calls widget, from one
// goroutine, with 0 to count-1.
func (s *Server) Load(ctx context.Context, count int, widget func(i int) *unstructured.Unstructured) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := 0; i < count && groupCtx.Err() == nil; i++ {
		w := widget(i)
		group.Go(func() error {
			if _, err := s.client.Resource(Widgets).Namespace(w.GetNamespace()).Create(groupCtx, w, metav1.CreateOptions{}); err != nil {
				return fmt.Errorf("create widget %s/%s: %w", w.GetNamespace(), w.GetName(), err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (s *Server) installWidgets(ctx context.Context) error {
	var definition unstructured.Unstructured
	if err := definition.UnmarshalJSON([]byte(widgetDefinition)); err != nil {
		return err
	}
	definitions := s.client.Resource(definition.GroupVersionKind().GroupVersion().WithResource("customresourcedefinitions"))
	err := retry(ctx, func(ctx context.Context) error {
		_, err := definitions.Create(ctx, &definition, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("define widgets: %w", err)
	}
	return s.awaitWidgets(ctx)
}

// awaitWidgets returns once the watch cache for widgets is filled: until then
// the server refuses a list that is not paged.
func (s *Server) awaitWidgets(ctx context.Context) error {
	return retry(ctx, func(ctx context.Context) error {
		_, err := s.client.Resource(Widgets).List(ctx, metav1.ListOptions{ResourceVersion: "0", LabelSelector: "no-such-label"})
		return err
	})
}

func retry(ctx context.Context, attempt func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		last = attempt(ctx)
		return last == nil, nil
	})
	return errors.Join(err, last)
}
