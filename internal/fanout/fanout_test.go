package fanout

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// objects is a Snapshot whose runs are short.
type objects []any

func (o objects) in(*Scope) Snapshot { return o }

func (o objects) Len() int               { return len(o) }
func (o objects) Run(i int) (int, []any) { return i, o[i:min(len(o), i+7)] }
func (o objects) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, obj := range o {
			if !yield(fmt.Sprint(obj), obj) {
				return
			}
		}
	}
}

// A recorder writes each callback down, and then waits while it is held.
type recorder struct {
	mu   sync.Mutex
	seen []string
	hold chan struct{}
}

func (r *recorder) note(parts ...any) {
	r.mu.Lock()
	r.seen = append(r.seen, fmt.Sprintln(parts...))
	hold := r.hold
	r.mu.Unlock()
	if hold != nil {
		<-hold
	}
}

func (r *recorder) OnAdd(obj any, initial bool) { r.note("add", obj, initial) }
func (r *recorder) OnUpdate(old, obj any)       { r.note("update", old, obj) }
func (r *recorder) OnDelete(obj any)            { r.note("delete", obj) }

func (r *recorder) setHeld(held bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if held && r.hold == nil {
		r.hold = make(chan struct{})
	} else if !held && r.hold != nil {
		close(r.hold)
		r.hold = nil
	}
}

func (r *recorder) calls() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.seen)
}

func inHub(t *testing.T, test func(t *testing.T, h *Hub)) {
	synctest.Test(t, func(t *testing.T) {
		h := new(Hub)
		h.Start(context.Background())
		defer h.Stop()
		test(t, h)
	})
}

// The model is a plain list of callbacks for each handler.
func TestHandlersMatchOneQueueEach(t *testing.T) {
	type follower struct {
		got, want    recorder
		subscription *Subscription
		syncing      bool
		resyncEnd    int // in want
	}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inHub(t, func(t *testing.T, h *Hub) {
				random := rand.New(rand.NewPCG(seed, 0))
				snapshot := func() (o objects) {
					for range 1 + random.IntN(20) {
						o = append(o, random.Int())
					}
					return o
				}
				var live []*follower
				h.MarkSynced()
				for step := range 300 {
					var f *follower
					if len(live) > 0 {
						f = live[random.IntN(len(live))]
					}
					switch action := random.IntN(20); {
					case f == nil || action == 0 && len(live) < 5:
						f, existing := &follower{syncing: true}, snapshot()
						for _, obj := range existing {
							f.want.OnAdd(obj, true)
						}
						f.subscription = h.Subscribe(Config{Handler: &f.got}, existing)
						defer f.got.setHeld(false)
						live = append(live, f)
					case action == 1:
						f.subscription.Cancel()
						live = slices.DeleteFunc(live, func(other *follower) bool { return other == f })
					case action < 5:
						f.got.setHeld(action < 4)
					case action < 9:
						f.syncing = !f.syncing
						f.subscription.SetSyncing(f.syncing)
					case action == 10:
						synctest.Wait()
						if backlog, _ := f.subscription.Progress(); backlog != len(f.want.seen)-len(f.got.calls()) {
							t.Fatalf("a backlog of %d after %d of %d callbacks", backlog, len(f.got.calls()), len(f.want.seen))
						}
					case action == 9:
						synctest.Wait()
						all := snapshot()
						for _, f := range live {
							returned := len(f.got.calls())
							if f.subscription.inCallback() {
								returned--
							}
							if f.syncing && returned >= f.resyncEnd {
								for _, obj := range all {
									f.want.OnUpdate(obj, obj)
								}
								f.resyncEnd = len(f.want.seen)
							}
						}
						h.Resync(all.in)
					default:
						for i := range 1 + random.IntN(1+random.IntN(60)) {
							e := Event{Kind: []Kind{Add, Update, Delete, SameVersion, SameObject}[random.IntN(5)], Old: step, Object: i}
							if e.Kind == SameObject {
								e.Old = e.Object
							}
							h.Append(fmt.Sprint(step, "/", i), e)
							for _, f := range live {
								if f.syncing || e.Kind < SameVersion {
									e.Deliver(&f.want)
								}
							}
						}
					}
				}
				for _, f := range live {
					f.got.setHeld(false)
				}
				synctest.Wait()
				for _, f := range live {
					if !slices.Equal(f.got.calls(), f.want.seen) || !f.subscription.HasSynced() {
						t.Fatalf("synced=%v\n got %v\nwant %v", f.subscription.HasSynced(), f.got.calls(), f.want.seen)
					}
				}
			})
		})
	}
}

func (s *Subscription) inCallback() bool {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	return s.inTurn
}

func TestBlockedHandlersDelayNobody(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		handlers := make([]recorder, 200)
		for i := range handlers {
			handlers[i].setHeld(i%4 != 3)
			defer handlers[i].setHeld(false)
			h.Subscribe(Config{Handler: &handlers[i]}, nil)
		}
		for i := range 600 {
			h.Append("", Event{Object: i})
		}
		synctest.Wait()
		for i := range handlers {
			if got, want := len(handlers[i].calls()), []int{1, 1, 1, 600}[i%4]; got != want {
				t.Fatalf("handler %d got %d callbacks, want %d", i, got, want)
			}
		}
	})
}

type onAdd func(obj any)

func (f onAdd) OnAdd(obj any, _ bool) { f(obj) }
func (onAdd) OnUpdate(_, _ any)       {}
func (onAdd) OnDelete(any)            {}

func TestSyncedBeforeTheNextCallbackReturns(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		begin, finish := make(chan struct{}), make(chan struct{})
		defer close(finish)
		s := h.Subscribe(Config{Handler: onAdd(func(obj any) {
			if <-begin; obj == "later" {
				<-finish
			}
		})}, nil)
		for i := range 30 {
			h.Append("", Event{Kind: InitialAdd, Object: i})
		}
		h.MarkSynced()
		h.Append("", Event{Object: "later"})
		synctest.Wait()
		if backlog, _ := s.Progress(); s.HasSynced() || backlog != 30 {
			t.Errorf("in the first callback: synced=%v, backlog %d", s.HasSynced(), backlog)
		}
		close(begin)
		<-s.Synced()
	})
}

func TestGoexitEndsOneSubscription(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		var other recorder
		ended := make(chan struct{})
		s := h.Subscribe(Config{Handler: onAdd(func(any) { runtime.Goexit() }), OnEnd: func() { close(ended) }}, nil)
		h.Subscribe(Config{Handler: &other}, nil)
		h.Append("", Event{Object: 1})
		<-ended
		<-s.Finished()
		h.Append("", Event{Object: 2})
		synctest.Wait()
		if got := other.calls(); len(got) != 2 {
			t.Errorf("the other handler got %v", got)
		}
	})
}

// Real goroutines and no waiting between steps, for the race detector.
func TestChurnLosesNothing(t *testing.T) {
	const events = 5000
	var h Hub
	h.Start(context.Background())
	defer h.Stop()
	var history sync.Mutex
	appended := 0
	var churn sync.WaitGroup
	for seed := range uint64(4) {
		churn.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for {
				history.Lock()
				next, stop, reached := appended, min(appended+random.IntN(300), events-1), make(chan struct{})
				if next == events {
					history.Unlock()
					return
				}
				s := h.Subscribe(Config{Handler: onAdd(func(obj any) {
					if obj != next {
						t.Errorf("got %v, want %d", obj, next)
					}
					if next == stop {
						close(reached)
					}
					next++
				})}, nil)
				history.Unlock()
				<-reached
				s.Cancel()
			}
		})
	}
	for i := range events {
		history.Lock()
		h.Append(strconv.Itoa(i), Event{Object: i})
		appended++
		history.Unlock()
		if i%50 == 0 {
			runtime.Gosched()
		}
	}
	churn.Wait()
}

// A resync check can come between a subscription's end and its hooks.
func TestAnEndedSubscriptionIgnoresAllCalls(t *testing.T) {
	inHub(t, func(t *testing.T, h *Hub) {
		var r recorder
		hooks := 0
		s := h.Subscribe(Config{Handler: &r, OnEnd: func() { hooks++ }}, nil)
		s.Cancel()
		s.Cancel()
		s.SetSyncing(false)
		s.resync(objects{1})
		s.Bind(nil, func() { hooks++ })
		h.Append("", Event{Object: 2})
		if synctest.Wait(); hooks != 2 || len(r.calls()) > 0 {
			t.Errorf("%d hooks ran, and the handler got %q", hooks, r.calls())
		}
	})
}
