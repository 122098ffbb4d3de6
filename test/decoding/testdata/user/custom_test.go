package user

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type Gadget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Data map[string]float64 `json:"data"` // a server sorts it before the kind
	Spec struct {
		Timeout metav1.Duration      `json:"timeout"`
		Extra   runtime.RawExtension `json:"extra"`
	} `json:"spec"`
}

type GadgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Gadget `json:"items"`
}

// Shallow copies do, since nothing here changes a gadget.
func (g Gadget) DeepCopyObject() runtime.Object     { return &g }
func (l GadgetList) DeepCopyObject() runtime.Object { return &l }

func TestCustomResources(t *testing.T) {
	group := schema.GroupVersion{Group: "example.com", Version: "v1"}
	gadgets, kind := group.WithResource("gadgets"), group.WithKind("Gadget")
	apply(t, schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}, "", `{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "gadgets.example.com"},
		"spec": {"group": "example.com", "scope": "Namespaced", "names": {"plural": "gadgets", "kind": "Gadget"},
			"versions": [{"name": "v1", "served": true, "storage": true,
				"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}`)
	for i := range objects {
		apply(t, gadgets, "default", fmt.Sprintf(`{"apiVersion": "example.com/v1", "kind": "Gadget", "metadata": {"name": "object-%d"},
			"data": {"whole": 1, "half": 0.5, "large": 1e30},
			"spec": {"timeout": "1m", "extra": {"kind": "Inner", "list": [[], {}, "<é> \ud83d\ude00 \ud800"]}, "unknown": true}}`, i))
	}

	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(group, &Gadget{}, &GadgetList{})
	metav1.AddToGroupVersion(scheme, group)
	for _, s := range []source{
		dynamicSource(gadgets),
		metadataSource(gadgets),
		controllerRuntime("typed", scheme, kind, &Gadget{}),
		controllerRuntime("unstructured", scheme, kind, &unstructured.Unstructured{}),
		controllerRuntime("metadata", scheme, kind, &metav1.PartialObjectMetadata{}),
	} {
		s.check(t, gadgets)
	}
}
