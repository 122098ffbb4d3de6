package cache_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

// A tenantLog has one handler's callbacks, and what it knows by them.
type tenantLog struct {
	hold func()

	mu     sync.Mutex
	calls  []string
	known  map[string]string // the state of each name
	faults []string
}

func stateOf(obj any) string {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		return "tombstone " + tombstone.Key + " of " + stateOf(tombstone.Obj)
	}
	return label(obj) + "@" + obj.(*corev1.ConfigMap).ResourceVersion
}

func configMapIn(obj any) *corev1.ConfigMap {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		obj = tombstone.Obj
	}
	return obj.(*corev1.ConfigMap)
}

func (l *tenantLog) note(call string, obj any, follows func(known string) bool, next string) {
	l.hold()
	l.mu.Lock()
	defer l.mu.Unlock()
	name := configMapIn(obj).Name
	if l.calls = append(l.calls, call); !follows(l.known[name]) {
		l.faults = append(l.faults, fmt.Sprintf("%s, when it knew %q", call, l.known[name]))
	}
	if l.known[name] = next; next == "" {
		delete(l.known, name)
	}
}

func (l *tenantLog) OnAdd(obj any, initial bool) {
	l.note(fmt.Sprint("add ", stateOf(obj), " ", initial), obj, func(known string) bool { return known == "" }, stateOf(obj))
}

func (l *tenantLog) OnUpdate(old, obj any) {
	l.note("update "+stateOf(old)+" to "+stateOf(obj), obj, func(known string) bool { return known == stateOf(old) }, stateOf(obj))
}

func (l *tenantLog) OnDelete(obj any) {
	l.note("delete "+stateOf(obj), obj, func(known string) bool { return known != "" }, "")
}

// take returns the new callbacks. The order within a replay is not defined, so only that for each object is kept.
func (l *tenantLog) take() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	calls := l.calls
	l.calls = nil
	slices.SortStableFunc(calls, func(a, b string) int { return strings.Compare(nameIn(a), nameIn(b)) })
	return calls
}

func nameIn(call string) string { return call[strings.Index(call, "obj"):][:len("obj0")] }

// A scopedPair is a scoped handler, and a plain one behind a filter for the same objects.
type scopedPair struct {
	scope             cache.Scope
	scoped, reference *tenantLog
	// behind is set for a scoped handler that coalesces and is slow. It cannot
	// match the reference call for call, but must come to know the same.
	behind bool
	leave  context.CancelFunc
}

var scopeIndexes = cache.Indexers{
	"tenant": tenantsOf,
	"length": func(obj any) ([]string, error) { return []string{strconv.Itoa(len(valueOf(obj)))}, nil },
}

func (p *scopedPair) holds(obj any) bool {
	values, _ := scopeIndexes[p.scope.Index](configMapIn(obj))
	return slices.Contains(values, p.scope.Value)
}

// A scopeStep is one action of a history. Each uses only some of the fields.
type scopeStep struct {
	Action, Name, Value string
	Scope               cache.Scope
	Resync              time.Duration
	Behind              bool
	Pick                int
}

type scopeHistory struct {
	Streams, KeyFunc, Filter bool
	Early                    int // steps before Run
	Steps                    []scopeStep
}

var scopeHistories = rapid.Custom(func(t *rapid.T) scopeHistory {
	step := rapid.Custom(func(t *rapid.T) scopeStep {
		return scopeStep{
			Action: rapid.SampledFrom([]string{"put", "join", "delete", "put", "relist", "put", "wait", "deafen", "leave", "index"}).Draw(t, "action"),
			Name:   "obj" + strconv.Itoa(rapid.IntRange(0, 4).Draw(t, "name")),
			Value:  rapid.SampledFrom([]string{"A", "B", "AB", "BA", "AA", "", "C", "Ax"}).Draw(t, "value"),
			Scope: rapid.SampledFrom([]cache.Scope{
				{Index: "tenant", Value: "A"}, {Index: "tenant", Value: "B"}, {Index: "length", Value: "1"}, {Index: "length", Value: "2"},
			}).Draw(t, "scope"),
			Resync: rapid.SampledFrom([]time.Duration{0, 10 * time.Second, 25 * time.Second}).Draw(t, "resync"),
			Behind: rapid.Bool().Draw(t, "behind"),
			Pick:   rapid.IntRange(0, 9).Draw(t, "pick"),
		}
	})
	return scopeHistory{
		Streams: rapid.Bool().Draw(t, "streams"), KeyFunc: rapid.Bool().Draw(t, "keyFunc"), Filter: rapid.Bool().Draw(t, "filter"),
		Early: rapid.IntRange(0, 9).Draw(t, "early"), Steps: rapid.SliceOfN(step, 30, 80).Draw(t, "steps"),
	}
})

func TestScopedHandlersMatchAReferenceFilter(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(check *rapid.T) {
		history := scopeHistories.Draw(check, "history")
		var faults []string
		inMode(t, history.Streams, fakeserver.Config{}, func(r *rig) { faults = history.play(r) })
		if faults != nil {
			check.Fatal(strings.Join(faults, "\n"))
		}
	})
}

func (h scopeHistory) informer(r *rig) cache.SharedIndexInformer {
	options := tenantIndex()
	options.ResyncPeriod = 10 * time.Second
	if h.KeyFunc {
		options.KeyFunc = func(obj any) (string, error) { return "cluster|" + obj.(*corev1.ConfigMap).Name, nil }
	}
	if h.Filter {
		options.Filter = func(obj any) bool { return !strings.Contains(valueOf(obj), "x") }
	}
	return r.informer(options)
}

func (h scopeHistory) play(r *rig) (faults []string) {
	informer := h.informer(r)
	var pairs []*scopedPair
	compare := func(step int) {
		synctest.Wait()
		for _, p := range pairs {
			if got, want := p.scoped.take(), p.reference.take(); !p.behind && !slices.Equal(got, want) {
				faults = append(faults, fmt.Sprintf("after step %d, %v got %q, want %q", step, p.scope, got, want))
			}
		}
	}
	for i, step := range h.Steps {
		if i == h.Early {
			r.start(informer)
		}
		switch step.Action {
		case "put":
			r.set(step.Name + "=" + step.Value)
		case "delete":
			r.Delete("", step.Name)
		case "deafen":
			for _, w := range r.Watches() {
				w.PauseAfter(0)
			}
		case "relist":
			r.must(cache.ForceRelist(informer))
		case "wait":
			time.Sleep(time.Duration(step.Pick) * 3 * time.Second)
		case "index":
			_ = informer.AddIndexers(cache.Indexers{"length": scopeIndexes["length"]}) // it may exist
		case "join":
			if _, indexed := informer.GetIndexer().GetIndexers()[step.Scope.Index]; indexed {
				pairs = append(pairs, joinPair(r, informer, step))
			}
		case "leave":
			if step.Pick < len(pairs) {
				pairs[step.Pick].leave()
				pairs = slices.Delete(pairs, step.Pick, step.Pick+1)
			}
		}
		compare(i)
	}
	time.Sleep(time.Minute)
	compare(len(h.Steps))
	for _, p := range pairs {
		p.scoped.mu.Lock()
		if faults = append(faults, p.scoped.faults...); !maps.Equal(p.scoped.known, p.reference.known) {
			faults = append(faults, fmt.Sprintf("%v ends knowing %v, want %v", p.scope, p.scoped.known, p.reference.known))
		}
		p.scoped.mu.Unlock()
	}
	return faults
}

func joinPair(r *rig, informer cache.SharedIndexInformer, step scopeStep) *scopedPair {
	ctx, leave := context.WithCancel(r.Context())
	newLog := func() *tenantLog { return &tenantLog{hold: func() {}, known: map[string]string{}} }
	p := &scopedPair{scope: step.Scope, scoped: newLog(), reference: newLog(), behind: step.Behind, leave: leave}
	if p.behind {
		p.scoped.hold = func() { time.Sleep(time.Second) }
	}
	// Any state outside the scope is a fault, also for a handler that is behind.
	inScope := cache.FilteringResourceEventHandler{Handler: p.scoped, FilterFunc: func(obj any) bool {
		if !p.holds(obj) {
			p.scoped.mu.Lock()
			defer p.scoped.mu.Unlock()
			p.scoped.faults = append(p.scoped.faults, fmt.Sprint(p.scope, " was shown ", stateOf(obj)))
		}
		return true
	}}
	_, err := cache.AddContextEventHandlerWithOptions(ctx, informer, inScope, cache.HandlerOptions{Scope: p.scope, ResyncPeriod: &step.Resync, Coalesce: p.behind})
	r.must(err)
	reference := cache.FilteringResourceEventHandler{Handler: p.reference, FilterFunc: p.holds}
	_, err = cache.AddContextEventHandlerWithOptions(ctx, informer, reference, cache.HandlerOptions{ResyncPeriod: &step.Resync})
	r.must(err)
	return p
}
