package main

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// A Widget is stricter than its definition, so the server stores widgets that do not fit this type.
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas int32 `json:"replicas"`
	} `json:"spec"`
}

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Widget `json:"items"`
}

// A CustomResourceDefinition is the only other kind that the server has.
type CustomResourceDefinition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
}

type CustomResourceDefinitionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []CustomResourceDefinition `json:"items"`
}

// Nothing in this program edits an object, so these copies may be shallow.

func (w Widget) DeepCopyObject() runtime.Object                       { return &w }
func (l WidgetList) DeepCopyObject() runtime.Object                   { return &l }
func (d CustomResourceDefinition) DeepCopyObject() runtime.Object     { return &d }
func (l CustomResourceDefinitionList) DeepCopyObject() runtime.Object { return &l }
