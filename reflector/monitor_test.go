package reflector

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/internal/fakeserver"
)

func TestCurrentAtMovesOnlyWhenTheSinkTakesSomething(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.start()
		r.expect("after the list", r.status().CurrentAt, time.Now())
		r.sink.refuse(errRefused, "add bad")
		send := func(e watch.Event) func() { return func() { r.Watches()[0].Send(e) } }
		for _, step := range []struct {
			name  string
			do    func()
			moves bool
		}{
			{"event", func() { r.put("a") }, true},
			{"bookmark", r.Bookmark, true},
			{"relist", r.monitor.ForceRelist, true},
			{"new watch", r.CloseWatches, false},
			{"refused object", func() { r.put("bad") }, false},
			{"wrong type", send(watch.Event{Type: watch.Added, Object: &metav1.Status{}}), false},
			{"unknown event", send(event("ODD", "x", "8")), false},
			{"error", func() { r.FailWatches(errBusy) }, false},
		} {
			pass(time.Second)
			want := r.status().CurrentAt
			if step.do(); step.moves {
				want = time.Now()
			}
			status := r.status()
			r.expect(step.name, []any{status.CurrentAt, status.LastContact}, []any{want, time.Now()})
		}
	})
}

func TestStatusIsCurrentBeforeTheListShows(t *testing.T) {
	bothModes(t, func(r *rig) {
		var seen Status
		r.sink.answerWith(func(call string) error {
			if call == "commit 6" {
				seen = r.monitor.Status()
			}
			return nil
		})
		r.start()
		r.expect("during Commit", seen, Status{Phase: PhaseWatching, LastContact: time.Now(), CurrentAt: time.Now()})
	})
}

func TestRefusedObjectShowsUntilItIsMended(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.sink.refuse(Skip(errRefused), "put b", "add f", "update c", "delete f")
		r.start()
		r.expectObjects("a c d e")
		for _, step := range []struct {
			do   func()
			want any
		}{
			{func() {}, "unable to store b: the sink refuses"},
			{func() { r.Put("ns", "f", nil) }, "unable to store ns/f: the sink refuses"},
			{r.Bookmark, "unable to store ns/f: the sink refuses"},
			{func() { r.Delete("ns", "f") }, "unable to store b: the sink refuses"},
			{func() { r.put("b") }, nil},
			{func() { r.put("c") }, "unable to store c: the sink refuses"},
			{func() { r.sink.answerWith(nil); r.monitor.ForceRelist() }, nil},
		} {
			step.do()
			err := r.status().LastError
			r.expect("error", err, step.want)
			r.expect("wrapped", errors.Is(err, errRefused), step.want != nil)
		}
	})
}

func TestRefusedCountsAllAndNamesTheLatest(t *testing.T) {
	bothModes(t, func(r *rig) {
		count, latest := r.monitor.Refused()
		r.expect("before the first list", []any{count, latest}, "[0 []]")
		r.start()
		r.sink.answerWith(func(string) error { return errRefused })
		for name := range 30 {
			r.put(fmt.Sprint(name))
		}
		r.put("0")
		r.Delete("", "29")
		pass(0)
		count, latest = r.monitor.Refused()
		r.expect("refused", []any{count, len(latest), latest[:2]}, "[29 20 [unable to store 0: the sink refuses unable to store 28: the sink refuses]]")
	})
}

func TestQuietWatchBehindAProxyIsNoFault(t *testing.T) {
	withLists(t, func(r *rig) {
		r.onWatch = func(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
			time.Sleep(time.Duration(*options.TimeoutSeconds) * time.Second)
			return struct{ watch.Interface }{watch.NewEmptyWatch()}, nil
		}
		r.start()
		pass(time.Hour)
		if status := r.status(); status.LastError != nil || time.Since(status.LastContact) > 10*time.Minute {
			r.Errorf("%+v", status)
		}
	})
}

func TestForceRelistEndsAWatchAtOnce(t *testing.T) {
	for name, stall := range map[string]func(*rig){
		"idle": func(*rig) {},
		"hung request": func(r *rig) {
			r.Intercept(func(ctx context.Context, _ fakeserver.Request) error {
				r.Intercept(nil)
				<-ctx.Done()
				return ctx.Err()
			})
			r.CloseWatches()
		},
	} {
		t.Run(name, func(t *testing.T) {
			bothModes(t, func(r *rig) {
				r.start()
				pass(time.Minute)
				stall(r)
				r.requests()
				r.monitor.ForceRelist()
				r.monitor.ForceRelist()
				r.expectRequests(map[bool]string{false: "list/500 watch@6", true: "stream"}[r.streams])
				r.expect("relists, error and reports", []any{r.status().Relists, r.status().LastError, r.reported.take()}, "[1 <nil> []]")
			})
		})
	}
}

func TestForceRelistAndStopGoBeforeWaitingEvents(t *testing.T) {
	for _, stops := range []bool{false, true} {
		for range 20 { // a select would choose at random
			withLists(t, func(r *rig) {
				waiting := watch.NewFakeWithChanSize(2, false)
				waiting.Action(watch.Added, event(watch.Added, "x", "7").Object)
				waiting.Action(watch.Added, event(watch.Added, "y", "8").Object)
				r.onWatch = func(context.Context, metav1.ListOptions) (watch.Interface, error) { return waiting, nil }
				ctx, cancel := context.WithCancel(r.Context())
				defer cancel()
				r.sink.answerWith(func(call string) error {
					if call == "add x" && stops {
						cancel()
					} else if call == "add x" {
						r.monitor.ForceRelist()
					}
					return nil
				})
				r.expect("error", r.build().ListAndWatchWithContext(ctx), nil)
				r.expectObjects("a b c d e x")
			})
		}
	}
}

func TestListOfAnOldVersionDoesNotMoveCurrentAt(t *testing.T) {
	withLists(t, func(r *rig) {
		r.pageSize = 10
		r.failAll(errUnavailable, fakeserver.VerbWatch)
		r.start()
		listed := time.Now()
		r.put("f")
		pass(4 * time.Minute)
		r.expectObjects("a b c d e")
		r.expect("relisted, and current at", []any{r.status().Relists > 0, r.status().CurrentAt}, []any{true, listed})
	})
}

func TestForceRelistOutlastsAListThatTheSinkRefuses(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.start()
		r.requests()
		r.sink.answerWith(func(call string) error {
			if call != "commit 6" {
				return nil
			}
			r.sink.answer = nil
			return errRefused
		})
		r.monitor.ForceRelist()
		pass(time.Second)
		r.expectRequests(map[bool]string{false: "list/500 1s list/500 watch@6", true: "stream list/500 watch@6"}[r.streams])
	})
}
