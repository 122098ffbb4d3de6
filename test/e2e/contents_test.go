package e2e

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
)

// contents is the version and value of each object, by name.
type contents map[string]string

func (c contents) add(object *corev1.ConfigMap) {
	c[object.Name] = object.ResourceVersion + " " + object.Data["value"]
}

func contentsOf(list *corev1.ConfigMapList) contents {
	c := contents{}
	for i := range list.Items {
		c.add(&list.Items[i])
	}
	return c
}

// A store is a Store of either implementation.
type store interface{ List() []any }

func contentsOfStore(s store) contents {
	c := contents{}
	for _, object := range s.List() {
		c.add(object.(*corev1.ConfigMap))
	}
	return c
}

func (c contents) differenceFrom(want contents) error {
	if maps.Equal(c, want) {
		return nil
	}
	right := 0
	for name, state := range want {
		if c[name] == state {
			right++
		}
	}
	return fmt.Errorf("has %d objects, with %d of the server's %d up to date", len(c), right, len(want))
}
