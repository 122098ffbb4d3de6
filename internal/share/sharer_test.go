package share

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestEqualPartsOfOneFieldAreShared(t *testing.T) {
	s := New()
	a, b, other := shared(t, s, newPod("a", "web"), nil), shared(t, s, newPod("b", "web"), nil), shared(t, s, newPod("c", "db"), nil)
	for name, c := range map[string]struct {
		a, b any
		want bool
	}{
		"labels":                        {a.Labels, b.Labels, true},
		"tolerations":                   {a.Spec.Tolerations, b.Spec.Tolerations, true},
		"a slice that holds a time":     {a.ManagedFields, b.ManagedFields, true},
		"a map of quantities":           {a.Spec.Containers[0].Resources.Limits, other.Spec.Containers[0].Resources.Limits, true},
		"a pointer in unequal slices":   {a.Spec.Tolerations[0].TolerationSeconds, other.Spec.Tolerations[0].TolerationSeconds, true},
		"equal maps of two fields":      {a.Labels, b.Spec.NodeSelector, false},
		"a pointer to a quantity":       {a.Spec.Volumes[0].EmptyDir.SizeLimit, b.Spec.Volumes[0].EmptyDir.SizeLimit, false},
		"what leads to such a quantity": {a.Spec.Containers, b.Spec.Containers, false},
		"equal roots":                   {a, shared(t, s, newPod("a", "web"), a), false},
	} {
		if got := same(c.a, c.b); got != c.want {
			t.Errorf("%s: shared = %v, want %v", name, got, c.want)
		}
	}
}

func TestUnstructuredContentIsShared(t *testing.T) {
	s := New()
	field := func(u *unstructured.Unstructured, path ...string) any {
		value, _, _ := unstructured.NestedFieldNoCopy(u.Object, path...)
		return value
	}
	a, b := shared(t, s, toUnstructured(t, newPod("a", "web")), nil), shared(t, s, toUnstructured(t, newPod("b", "web")), nil)
	if !same(field(a, "spec"), field(b, "spec")) || !same(field(a, "metadata", "finalizers"), field(b, "metadata", "finalizers")) {
		t.Error("equal content is not shared")
	}
	if same(field(a, "metadata", "labels"), field(b, "spec", "nodeSelector")) {
		t.Error("the values of two keys are shared")
	}
	if again := shared(t, s, a.DeepCopy(), a); same(a.Object, again.Object) || !same(field(a, "status"), field(again, "status")) {
		t.Error("an equal version must have its own map, with the same content")
	}
}

func TestAnUpdateSharesWithItsPreviousVersion(t *testing.T) {
	first := shared(t, New(), newPod("a", "web"), nil)
	next := newPod("a", "web")
	next.Labels["new"] = "label"
	next = shared(t, New(), next, first) // this Sharer has no recent part
	if !same(next.Status.PodIPs, first.Status.PodIPs) || !same(next.Spec.Containers[0].Args, first.Spec.Containers[0].Args) {
		t.Error("unchanged parts are not shared")
	}
}

func TestSpareCapacityOfThePreviousVersionIsNotShared(t *testing.T) {
	next := shared(t, New(), newPod("a", "web"), newPod("a", "web"))
	list := shared(t, New(), map[string]any{"a": []any{}, "b": []byte{}}, map[string]any{"a": make([]any, 0, 1), "b": make([]byte, 0, 1)})
	if cap(next.Finalizers) != 1 || cap(list["a"].([]any)) != 0 || cap(list["b"].([]byte)) != 0 {
		t.Error("a slice has room to append in")
	}
}

func TestPreviousVersionsOfAnyKind(t *testing.T) {
	pod := newPod("a", "web")
	for _, previous := range []any{(*corev1.Pod)(nil), &corev1.Pod{}, &corev1.Node{}, *pod, "text", map[string]any{}} {
		shared(t, New(), pod, previous)
		shared(t, New(), *pod, previous)
	}
	if New().Share(pod, pod, 1) != any(pod) {
		t.Error("the previous version itself was copied")
	}
}

func TestValuesThatLookAlikeStayApart(t *testing.T) {
	type text string
	type number int64
	negativeZero := math.Copysign(0, -1)
	values := []any{
		nil, "", text(""), "ab", text("ab"), text("ba"), false, true, int64(0), int64(1), number(1), 1, uint(1), uint(2), 1.0, 0.0, negativeZero,
		float32(0), float32(negativeZero), complex(1, 0), complex(1, 1), []any(nil), []any{}, []any{nil}, []string(nil), []string{}, []string{""},
		map[string]any(nil), map[string]any{}, map[string]any{"a": nil}, map[string]any{"b": nil}, map[string]string{}, map[string]string{"a": ""},
		map[string]string{"b": ""}, map[int]bool{1: false}, map[int]bool{2: false}, []byte(nil), []byte{}, []byte{0}, []byte{1}, (*int)(nil), (*bool)(nil),
		[]float64{0}, []float64{negativeZero}, [][1]int{{1}}, [][1]int{{2}}, struct{ A int }{1}, struct{ A int }{2},
		[]struct{ A, B string }{{}}, []struct{ A, B string }{{A: "a"}}, []struct{ A, B string }{{B: "a"}}, []struct{ A []int }{{}}, []struct{ A []int }{{[]int{}}},
	}
	type holder struct {
		Typed []struct{ Value any }
		JSON  map[string]any
	}
	hold := func(value any) *holder {
		return &holder{[]struct{ Value any }{{value}}, map[string]any{"key": value, "list": []any{value}}}
	}
	s := New()
	for _, before := range values {
		previous := shared(t, s, hold(before), nil)
		for _, value := range values {
			if got, want := fmt.Sprintf("%#v", shared(t, s, hold(value), previous)), fmt.Sprintf("%#v", hold(value)); got != want {
				t.Fatalf("after %#v, %s became %s", before, want, got)
			}
		}
	}
}

func TestRootsOfAnyKind(t *testing.T) {
	type namedPointer *corev1.Pod
	for _, obj := range []any{
		nil, 1, "text", (*corev1.Pod)(nil), map[string]any(nil), &struct{}{}, struct{}{}, [2][]string{{"a"}}, []string{"a"}, []byte("a"),
		map[string]string{"a": "b"}, map[[1]int]string{{1}: "a"}, namedPointer(newPod("a", "web")), *newPod("a", "web"), make(chan int),
	} {
		s := New()
		first := s.Share(obj, nil, 1)
		if second := s.Share(obj, first, 1); !reflect.DeepEqual(first, obj) || !reflect.DeepEqual(second, obj) {
			t.Errorf("%#v became %#v and %#v", obj, first, second)
		}
	}
	s := New()
	if a, b := shared(t, s, *newPod("a", "web"), nil), shared(t, s, *newPod("b", "web"), nil); !same(a.Labels, b.Labels) {
		t.Error("structs that are not behind a pointer share nothing")
	}
	if a := shared(t, s, map[string]string{"a": "b"}, nil); same(a, shared(t, s, map[string]string{"a": "b"}, a)) {
		t.Error("a map that is the root is shared")
	}
}

func TestStringsAreSharedAmongUnequalParts(t *testing.T) {
	type record struct {
		Number int
		Text   string
		Map    map[string]string
		JSON   []any
	}
	const length, count = 10_000, 100
	text := func() string { return strings.Repeat("x", length) }
	s := New()
	var records []*record
	before := liveHeap()
	for i := range count {
		records = append(records, shared(t, s, &record{i, text(), map[string]string{text(): text(), string(rune(i)): ""}, []any{int64(i), text()}}, nil))
	}
	if grown := liveHeap() - before; grown > length*count/4 {
		t.Errorf("%d records of one text take %d bytes", len(records), grown)
	}
	runtime.KeepAlive(records)
}
