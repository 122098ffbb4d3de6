package share

import (
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// What a transform may return.

type node struct {
	Left, Right *node
	Labels      map[string]string
}

func TestCyclesAreLeftAlone(t *testing.T) {
	ring := &node{}
	ring.Left = &node{Left: ring, Right: ring}
	content := map[string]any{}
	content["self"] = content
	list := []any{nil}
	list[0] = list
	type withState struct {
		Self  *withState
		state int
	}
	stateful := &withState{state: 1}
	stateful.Self = stateful
	var chain *node
	for range 2 * maxDepth {
		chain = &node{Left: chain}
	}
	s := New()
	for _, obj := range []any{ring, &node{Right: ring}, content, list, stateful, chain} {
		if !same(s.Share(obj, nil, many), obj) {
			t.Errorf("a %T was copied", obj)
		}
	}
	if a, b := shared(t, s, newPod("a", "web"), nil), shared(t, s, newPod("b", "web"), nil); !same(a.Labels, b.Labels) {
		t.Error("later objects share nothing")
	}
}

// As trees, these objects would have 2^200 nodes.
func TestANodeThatIsReachedTwiceIsWalkedOnceAndStaysOne(t *testing.T) {
	type pair struct{ Left, Right any }
	var (
		typed          *node
		content, boxed any
	)
	for range 200 {
		typed = &node{Left: typed, Right: typed}
		content = map[string]any{"left": content, "right": []any{content}}
		boxed = pair{boxed, boxed}
	}
	s := New()
	s.Share(boxed, s.Share(boxed, nil, many), many)
	first := s.Share(content, nil, many).(map[string]any)
	if second := s.Share(content, first, many).(map[string]any); !same(second["left"], second["right"].([]any)[0]) {
		t.Error("a map became two")
	}
	depth := 0
	for n := s.Share(typed, s.Share(typed, nil, many), many).(*node); n != nil && n.Left == n.Right; n = n.Left {
		depth++
	}
	if depth != 200 {
		t.Errorf("a node became two at depth %d", depth)
	}
}

func TestSlicesOfOneArrayStayApart(t *testing.T) {
	array := []string{"a", "b"}
	shared(t, New(), &struct{ A, B, C []string }{array, array[:1], array[:0]}, nil)
	outer := &struct{ Inner struct{ A int } }{}
	shared(t, New(), []any{outer, &outer.Inner, &outer.Inner.A}, nil)
}

type (
	withLock struct {
		sync.Mutex
		Labels map[string]string
	}
	withLockPointer struct {
		Lock   *sync.RWMutex
		Labels map[string]string
	}
	withAtomic struct {
		Count  [1]atomic.Int64
		Labels map[string]string
	}
	withState struct {
		Labels map[string]string
		state  *int
	}
)

func TestLocksAndPrivateStateAreLeftAlone(t *testing.T) {
	type result struct {
		Part   any
		Labels map[string]string
	}
	labels := func() map[string]string { return map[string]string{"a": "b"} }
	for _, c := range []struct {
		part   func() any
		locked bool
	}{
		{func() any { return &withLock{Labels: labels()} }, true},
		{func() any { return []withLock{{Labels: labels()}} }, true},
		{func() any { return &withLockPointer{&sync.RWMutex{}, labels()} }, true},
		{func() any { return &withAtomic{Labels: labels()} }, true},
		{func() any { return &withState{labels(), new(int)} }, false},
		{func() any { return map[string]withState{"a": {labels(), new(int)}} }, false},
		{func() any { return &struct{ Done chan int }{} }, false},
		{func() any { return []resource.Quantity{{}} }, false},
	} {
		s, part := New(), c.part()
		first := shared(t, s, &result{c.part(), labels()}, nil)
		second := shared(t, s, &result{part, labels()}, first)
		if !same(second.Part, part) || !same(first.Labels, second.Labels) {
			t.Errorf("a %T was replaced, or what is beside it was not", part)
		}
		if c.locked && !same(s.Share(part, first.Part, many), part) {
			t.Errorf("a %T was copied as a root", part)
		}
	}
}

func TestARootWithPrivateStateSharesTheRest(t *testing.T) {
	type common struct{ Labels map[string]string }
	type summary struct {
		common
		Size  resource.Quantity
		state *int
	}
	s, state := New(), new(int)
	a := shared(t, s, &summary{common{map[string]string{"a": "b"}}, resource.MustParse("1Gi"), new(int)}, nil)
	b := shared(t, s, &summary{common{map[string]string{"a": "b"}}, resource.MustParse("1Gi"), state}, nil)
	if !same(a.Labels, b.Labels) || b.state != state {
		t.Error("the labels are not shared, or the state is lost")
	}
}

func TestAnObjectWithinAnObjectIsNotShared(t *testing.T) {
	type wrapper struct{ *corev1.Pod }
	wrap := func() wrapper {
		return wrapper{&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"a": "b"}}}}
	}
	s := New()
	first := shared(t, s, wrap(), nil)
	if second := shared(t, s, wrap(), first); first.Pod == second.Pod || !same(first.Labels, second.Labels) {
		t.Error("each result must have its own pod, with shared parts")
	}
}

func TestAnObjectThatLiesWithinAPartIsNotShared(t *testing.T) {
	type (
		step     struct{ Pod corev1.Pod }
		workflow struct {
			Steps []step
			Last  *step
			Pair  *[2]corev1.Pod
		}
	)
	newWorkflow := func() *workflow {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"a": "b"}}}
		return &workflow{[]step{{*pod.DeepCopy()}}, &step{*pod.DeepCopy()}, &[2]corev1.Pod{*pod.DeepCopy()}}
	}
	s := New()
	first := shared(t, s, newWorkflow(), nil)
	for _, previous := range []any{nil, first} {
		second := shared(t, s, newWorkflow(), previous)
		for field, pods := range map[string][2]*corev1.Pod{
			"Steps": {&first.Steps[0].Pod, &second.Steps[0].Pod},
			"Last":  {&first.Last.Pod, &second.Last.Pod},
			"Pair":  {&first.Pair[0], &second.Pair[0]},
		} {
			if pods[0] == pods[1] || !same(pods[0].Labels, pods[1].Labels) {
				t.Errorf("%s: each result must have its own pod, with shared parts", field)
			}
		}
	}
}
