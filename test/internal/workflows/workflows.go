// Package workflows puts generated workflows on a real API server.
package workflows

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"example.com/reinform/test/internal/corpus"
)

var definitions = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

// Define makes the server serve workflows, and returns the resourceVersion of their empty list.
func Define(ctx context.Context, client dynamic.Interface) (string, error) {
	resource, kind := corpus.WorkflowResource, corpus.WorkflowKind.Kind
	definition := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": definitions.GroupVersion().String(),
		"kind":       "CustomResourceDefinition",
		"metadata":   map[string]any{"name": resource.GroupResource().String()},
		"spec": map[string]any{
			"group": resource.Group,
			"scope": "Namespaced",
			"names": map[string]any{"plural": resource.Resource, "singular": strings.ToLower(kind), "kind": kind},
			"versions": []any{map[string]any{
				"name": resource.Version, "served": true, "storage": true,
				"schema": map[string]any{"openAPIV3Schema": map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
			}},
		},
	}}
	if _, err := client.Resource(definitions).Create(ctx, definition, metav1.CreateOptions{}); err != nil {
		return "", fmt.Errorf("define workflows: %w", err)
	}
	return Await(ctx, client)
}

// Await returns the resourceVersion of the server's watch cache of workflows,
// once that is filled. Until then the server refuses a list that is not paged.
func Await(ctx context.Context, client dynamic.Interface) (string, error) {
	var list *unstructured.UnstructuredList
	var last error
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
		list, last = client.Resource(corpus.WorkflowResource).List(ctx, metav1.ListOptions{ResourceVersion: "0", LabelSelector: "no-such-label"})
		return last == nil, nil
	})
	if err != nil {
		return "", fmt.Errorf("wait for workflows: %w", errors.Join(err, last))
	}
	return list.GetResourceVersion(), nil
}

// Create creates the workflows of a set, a few at a time.
func Create(ctx context.Context, client dynamic.Interface, set corpus.Set) error {
	resource := client.Resource(corpus.WorkflowResource).Namespace(corpus.WorkflowNamespace)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i := 0; i < set.Len() && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			workflow := corpus.Unstructured(set.Object(i, 0))
			workflow.SetResourceVersion("")
			workflow.SetManagedFields(nil)
			if _, err := resource.Create(groupCtx, workflow, metav1.CreateOptions{}); err != nil {
				return fmt.Errorf("create workflow %s: %w", workflow.GetName(), err)
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}
