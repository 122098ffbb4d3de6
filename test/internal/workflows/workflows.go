// Package workflows puts generated workflows on a real API server.
package workflows

import (
	"context"
	"encoding/json"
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
	"k8s.io/client-go/rest"

	"example.com/reinform/test/internal/corpus"
)

var definitions = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

// Define makes the server serve workflows, and returns the resourceVersion of their empty list.
func Define(ctx context.Context, client dynamic.Interface) (string, error) {
	resource, kind := corpus.WorkflowResource, corpus.WorkflowKind.Kind
	// As in Argo Workflows' own definition, which keeps managedFields short.
	opaque := map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true, "x-kubernetes-map-type": "atomic"}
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
				"schema": map[string]any{"openAPIV3Schema": map[string]any{"type": "object", "properties": map[string]any{"spec": opaque, "status": opaque}}},
			}},
		},
	}}
	if _, err := client.Resource(definitions).Create(ctx, definition, metav1.CreateOptions{}); err != nil {
		return "", fmt.Errorf("define workflows: %w", err)
	}
	return awaitCache(ctx, client)
}

// awaitCache returns the resourceVersion of the server's watch cache of workflows,
// once that is filled. Until then the server refuses a list that is not paged.
func awaitCache(ctx context.Context, client dynamic.Interface) (string, error) {
	var list *unstructured.UnstructuredList
	var last error
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		list, last = client.Resource(corpus.WorkflowResource).List(ctx, metav1.ListOptions{ResourceVersion: "0", LabelSelector: "no-such-label"})
		return last == nil, nil
	})
	if err != nil {
		return "", fmt.Errorf("wait for workflows: %w", errors.Join(err, last))
	}
	return list.GetResourceVersion(), nil
}

// Create creates the workflows, a few at a time. It sends bytes and asks for
// metadata alone in reply, since converting and decoding would cost it minutes.
func Create(ctx context.Context, config *rest.Config, set *corpus.Workflows) error {
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return err
	}
	create := func(ctx context.Context, workflow *corpus.Workflow) error {
		workflow.ResourceVersion, workflow.ManagedFields = "", nil
		body, err := json.Marshal(workflow)
		if err != nil {
			return err
		}
		return client.Post().AbsPath("/apis", workflow.APIVersion).Namespace(workflow.Namespace).Resource(corpus.WorkflowResource.Resource).
			Param("fieldValidation", metav1.FieldValidationIgnore).
			SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1").
			Body(body).Do(ctx).Error()
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i := 0; i < set.Len() && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			if err := create(groupCtx, set.Workflow(i, 0)); err != nil {
				return fmt.Errorf("create workflow %d: %w", i, err)
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}
