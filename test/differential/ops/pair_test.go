package ops

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"
)

// pair makes each call on both sides, and fails if they disagree.
type pair struct {
	*rapid.T
	sides [2]*side
	// settle waits for what a call has set off.
	settle func()
	// panicked is set once a call has panicked, alike on both sides.
	panicked bool
	drawn    int64 // objects so far
}

// check runs a property, each history on its own fake clock.
func check(t *testing.T, property func(p *pair)) {
	t.Helper()
	defer acting.Store(nil)
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			property(&pair{T: t, sides: [2]*side{{index: 0}, {index: 1}}, settle: func() {}})
		})
	})
}

// steps are the kinds of step that a history is drawn from.
type steps map[string]func()

// repeat draws a history. The step named "" runs after each of the others.
func (p *pair) repeat(kinds steps) {
	actions := map[string]func(*rapid.T){}
	for name, step := range kinds {
		actions[name] = func(*rapid.T) { step() }
	}
	p.Repeat(actions)
}

// call compares one call: see side.do. It returns the first results.
func (p *pair) call(receiver any, name string, args ...any) twin {
	return p.compareCall(false, receiver, name, args)
}

// callAnyOrder is call for results that client-go takes from a map.
func (p *pair) callAnyOrder(receiver any, name string, args ...any) twin {
	return p.compareCall(true, receiver, name, args)
}

func (p *pair) compareCall(anyOrder bool, receiver any, name string, args []any) (first twin) {
	p.compare(name+"("+showAll(args, false)+")", func(s *side) string {
		results := s.do(receiver, name, args...)
		if len(results) > 0 {
			first[s.index] = results[0]
		}
		return showAll(results, anyOrder)
	})
	return first
}

// construct is call for a first result whose type need not be the same.
func (p *pair) construct(receiver any, name string, args ...any) (made twin) {
	p.compare(name+"("+showAll(args, false)+")", func(s *side) string {
		results := s.do(receiver, name, args...)
		made[s.index] = results[0]
		return showAll(results[1:], false)
	})
	return made
}

// value converts an argument once, so that several calls can share it.
func (p *pair) value(arg any) (made twin) {
	for i, s := range p.sides {
		made[i] = s.convert(arg, nil).Interface()
	}
	return made
}

// set assigns to fields of the structs that target points to.
func (p *pair) set(target twin, values fields) {
	p.Log("set", show(values, false))
	for i, s := range p.sides {
		s.setFields(reflect.ValueOf(target[i]).Elem(), values)
	}
}

// compare runs act on each side in turn, and compares its result and the notes.
func (p *pair) compare(what string, act func(s *side) string) {
	var outcomes [2]string
	for i, s := range p.sides {
		acting.Store(s)
		result, panicked := attempt(s, act)
		p.settle()
		lines := append([]string{result}, s.takeNotes()...)
		if panicked {
			p.panicked, lines = true, lines[:1]
		}
		outcomes[i] = strings.Join(lines, "\n\t")
	}
	if outcomes[0] != outcomes[1] {
		p.Fatalf("%s\nclient-go:\n\t%s\nours:\n\t%s", what, outcomes[0], outcomes[1])
	}
	p.Logf("%s = %s", what, outcomes[0])
}

func attempt(s *side, act func(*side) string) (result string, panicked bool) {
	defer func() {
		if r := recover(); r != nil {
			if _, ours := r.(harnessError); ours || strings.HasPrefix(fmt.Sprint(r), "reflect") {
				panic(r)
			}
			result, panicked = "panic: "+show(r, false), true
		}
	}()
	return act(s), false
}

// consumer is a goroutine on each side, for one call at a time that may wait.
type consumer struct {
	p    *pair
	done [2]chan struct{}
}

// newConsumer has queue closed, and so the consumer released, when the history ends.
func (p *pair) newConsumer(queue twin, settle func()) (c *consumer, stop func()) {
	p.settle = settle
	return &consumer{p: p}, func() {
		for _, s := range p.sides {
			s.do(queue, "Close")
		}
		settle()
		synctest.Wait()
	}
}

func (c *consumer) waiting() bool { return c.done[0] != nil && !isClosed(c.done[0]) }

// start makes the call, unless the last still waits. Its result is noted when it comes.
func (c *consumer) start(receiver twin, name string, args ...any) {
	if c.waiting() {
		return
	}
	c.p.compare("go "+name, func(s *side) string {
		done := make(chan struct{})
		c.done[s.index] = done
		go func() {
			defer close(done)
			result, _ := attempt(s, func(s *side) string { return showAll(s.do(receiver, name, args...), false) })
			s.note(name+" returned", result)
		}()
		return ""
	})
}

// identity draws an InformerNameAndResource that is empty, reserved or a duplicate.
func (p *pair) identity() twin {
	claims := oneOf(p, "claims", 1, 0, 2)
	id := api["InformerNameAndResource"]
	p.call(nil, "ResetInformerNamesForTesting")
	name := p.construct(nil, "NewInformerName", "main")
	for range claims {
		id = p.call(name, "WithResource", schema.GroupVersionResource{Version: "v1", Resource: "things"})
	}
	return id
}

// differs runs scenario on each side, and asserts what it returns on each.
func differs(t *testing.T, upstream, ours string, scenario func(s *side) string) {
	t.Helper()
	defer acting.Store(nil)
	for i, want := range []string{upstream, ours} {
		s := &side{index: i}
		acting.Store(s)
		if got, _ := attempt(s, scenario); got != want {
			t.Errorf("%s:\n got %s\nwant %s", [2]string{"client-go", "ours"}[i], got, want)
		}
	}
}

// differsOnFakeTime is differs in a synctest bubble.
func differsOnFakeTime(t *testing.T, upstream, ours string, scenario func(s *side) string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { differs(t, upstream, ours, scenario) })
}
