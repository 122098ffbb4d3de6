package corpus

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

func encode(t *testing.T, obj runtime.Object) []byte {
	t.Helper()
	data, err := json.Marshal(obj)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSets(t *testing.T) {
	const size = 100
	for name, c := range map[string]struct {
		make         func(seed uint64) Set
		minKB, maxKB int
	}{
		"cluster":   {func(seed uint64) Set { return NewCluster(seed, size) }, 6, 12},
		"unrelated": {func(seed uint64) Set { return NewUnrelated(seed, size) }, 6, 12},
		"workflows": {func(seed uint64) Set { return NewWorkflows(seed, size, 50) }, 17, 23},
	} {
		t.Run(name, func(t *testing.T) {
			set, total, names := c.make(1), 0, map[string]bool{}
			for i := range size {
				obj := set.Object(i, 0)
				data := encode(t, obj)
				total += len(data)
				if !bytes.Equal(data, encode(t, c.make(1).Object(i, 0))) || bytes.Equal(data, encode(t, c.make(2).Object(i, 0))) {
					t.Fatalf("object %d does not follow from the seed", i)
				}
				if !reflect.DeepEqual(obj, obj.DeepCopyObject()) {
					t.Fatalf("object %d differs from its copy", i)
				}
				first, next := obj.(metav1.Object), Unstructured(set.Object(i, 1))
				if next.GetName() != first.GetName() || next.GetUID() != first.GetUID() || next.GetResourceVersion() != strconv.Itoa(size+i+1) {
					t.Fatalf("version 1 of %s is %s at %s", first.GetName(), next.GetName(), next.GetResourceVersion())
				}
				names[first.GetName()] = true
			}
			if len(names) != size {
				t.Errorf("%d names for %d objects", len(names), size)
			}
			if mean := total / size; mean < c.minKB*1000 || mean > c.maxKB*1000 {
				t.Errorf("an object has %d bytes of JSON, want %d to %d KB", mean, c.minKB, c.maxKB)
			}
		})
	}
}

func TestWorkloadSizesAreSkewed(t *testing.T) {
	starts := NewCluster(1, 50000).starts
	sizes := map[int]int{}
	for i := 1; i < len(starts); i++ {
		sizes[starts[i]-starts[i-1]]++
	}
	if share := 100 * sizes[1] / len(starts); share < 45 || share > 55 || sizes[largestWorkload] == 0 {
		t.Errorf("%d%% of workloads are singletons, and %d have %d pods", share, sizes[1], largestWorkload)
	}
}
