package equal

import (
	"math"
	"math/rand/v2"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/randfill"
)

type private struct {
	labels map[string]string
	blob   []byte
	when   time.Time
	any    any
	pair   [2]uint16
}

func TestAgreesWithReflectOnEveryPair(t *testing.T) {
	samples := func() []any {
		return []any{
			nil, "", "a", true, int64(1), 1, 1.0, math.NaN(), uint8(1), func() {}, (func())(nil), (*int)(nil), new(1), new(2),
			map[string]string(nil), map[string]string{}, map[string]string{"a": ""}, map[string]string{"b": ""},
			map[string]any(nil), map[string]any{}, map[string]any{"a": nil}, map[string]any{"b": nil},
			map[string]any{"a": []any{int64(1)}}, map[string]any{"a": []any{1.0}}, map[string]any{"a": []any{}}, map[string]any{"a": []any(nil)},
			map[int]*int{1: nil}, map[int]*int{2: nil}, map[int]*int{1: new(1)}, []byte(nil), []byte{}, []byte{1}, []int{1}, []int{1, 2},
			private{}, private{labels: map[string]string{"a": "b"}}, private{labels: map[string]string{"a": "c"}},
			private{blob: []byte{1}}, private{blob: []byte{2}}, private{when: time.Unix(1, 0)}, private{when: time.Unix(2, 0)},
			private{any: 1}, private{any: "1"}, private{any: map[string]any{"a": 1}}, private{pair: [2]uint16{0, 1}},
		}
	}
	for _, a := range samples() {
		for _, b := range samples() {
			if got := Deep(a, b); got != reflect.DeepEqual(a, b) {
				t.Errorf("Deep(%#v, %#v) = %v", a, b, got)
			}
		}
	}
}

// leaves returns every string and integer in v that can be set.
func leaves(v reflect.Value) (found []reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		return leaves(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			found = append(found, leaves(field)...)
		}
	case reflect.Slice:
		for i := range v.Len() {
			found = append(found, leaves(v.Index(i))...)
		}
	case reflect.String, reflect.Int32, reflect.Int64, reflect.Bool:
		if v.CanSet() && !v.IsZero() {
			found = append(found, v)
		}
	}
	return found
}

func TestFindsOneChangeInAPod(t *testing.T) {
	for seed := range int64(50) {
		pod := new(corev1.Pod)
		randfill.NewWithSeed(seed).NumElements(1, 2).NilChance(0.3).Fill(pod)
		other := pod.DeepCopy()
		if got, want := Deep(pod, other), reflect.DeepEqual(pod, other); got != want || !got {
			t.Fatalf("seed %d: a copy gives %v, and %v with reflect", seed, got, want)
		}
		fields := leaves(reflect.ValueOf(other))
		fields[rand.New(rand.NewPCG(uint64(seed), 0)).IntN(len(fields))].SetZero()
		if Deep(pod, other) {
			t.Fatalf("seed %d: the change was missed", seed)
		}
	}
}

func TestValuesWithALockAreNotRead(t *testing.T) {
	type memo struct {
		entries map[string]string
		mu      *sync.Mutex
	}
	for _, value := range []func() any{
		func() any { return &memo{entries: map[string]string{}, mu: new(sync.Mutex)} },
		func() any { return private{any: memo{}} },
		func() any { return []atomic.Int32{} },
	} {
		if Deep(value(), value()) {
			t.Errorf("compared a %T", value())
		}
	}
}

func TestCyclesEnd(t *testing.T) {
	type node struct{ left, right *node }
	a, b := new(node), new(node)
	*a, *b = node{a, a}, node{b, b}
	m, n := map[string]any{}, map[string]any{}
	m["self"], n["self"] = m, n
	if Deep(a, b) || Deep(m, n) {
		t.Error("a cycle should count as different")
	}
}
