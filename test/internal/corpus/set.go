package corpus

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Set is what the generators have in common.
type Set interface {
	// Len is the number of objects.
	Len() int
	// Object returns a new copy of one version of an object, with its kind set.
	Object(index, version int) runtime.Object
}

func resourceVersion(set Set, index, version int) string {
	return strconv.Itoa(version*set.Len() + index + 1)
}

// Unstructured converts a generated object.
func Unstructured(obj runtime.Object) *unstructured.Unstructured {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		panic(fmt.Errorf("corpus: converting a %T: %w", obj, err))
	}
	return &unstructured.Unstructured{Object: content}
}
