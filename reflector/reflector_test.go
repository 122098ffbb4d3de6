package reflector

import (
	"context"
	"errors"
	"fmt"
	"io"
	goruntime "runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/ktesting"

	"example.com/reinform/internal/fakeserver"
)

var allVerbs = []fakeserver.Verb{fakeserver.VerbList, fakeserver.VerbStream, fakeserver.VerbWatch}

func TestStoppingEndsEveryWait(t *testing.T) {
	for name, c := range map[string]struct {
		stall func(*rig)
		takes time.Duration
	}{
		"watch":   {func(*rig) {}, 0},
		"backoff": {func(r *rig) { r.failAll(errBusy, allVerbs...) }, 0},
		"page":    {func(r *rig) { r.options.PagePolicy.Size = 2; r.FailNext(fakeserver.VerbList, nil, errBusy) }, 0},
		"named delay": {func(r *rig) {
			r.OnWatch(func(w *fakeserver.Watch) { w.PauseAfter(0); w.Fail(withDelay(errInternal, 50)) })
		}, 0},
		"request": {func(r *rig) {
			r.Intercept(func(ctx context.Context, _ fakeserver.Request) error {
				<-ctx.Done()
				time.Sleep(time.Millisecond)
				return errForbidden
			})
		}, time.Millisecond},
		// The rig checks that a watcher which comes too late is stopped.
		"slow watch request": {func(r *rig) { r.OnWatch(func(*fakeserver.Watch) { time.Sleep(time.Second) }) }, time.Second / 2},
		"deaf watch request": {func(r *rig) { r.OnWatch(func(*fakeserver.Watch) { time.Sleep(time.Minute) }) }, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			bothModes(t, func(r *rig) {
				c.stall(r)
				stop := r.start()
				pass(time.Second / 2)
				r.requests()
				r.reported.take()
				began := time.Now()
				stop()
				r.expect("stopping took", time.Since(began), c.takes)
				pass(time.Hour)
				r.expect("afterwards", []any{r.requests(), r.reported.take(), r.status().Phase}, "[ [] Stopped]")
			})
		})
	}
}

func TestNoRequestStartsAfterTheContextHasEnded(t *testing.T) {
	bothModes(t, func(r *rig) {
		stopped := make(chan struct{})
		close(stopped)
		r.build().Run(stopped)
		r.expect("error", r.reflector.ListAndWatch(stopped), nil)
		r.expectRequests("")
	})
}

// endedContext has an error while its Done channel stays open, as a request sees a context that
// ends just as the reply comes.
type endedContext struct {
	context.Context
	ended *atomic.Bool
}

func (c endedContext) Err() error {
	if c.ended.Load() {
		return context.Canceled
	}
	return nil
}

func TestErrorOfACancelledRequestIsNoFault(t *testing.T) {
	withLists(t, func(r *rig) {
		ctx := endedContext{context.Background(), new(atomic.Bool)}
		r.onWatch = func(context.Context, metav1.ListOptions) (watch.Interface, error) {
			ctx.ended.Store(true)
			return nil, context.Canceled
		}
		r.expect("error", r.build().ListAndWatchWithContext(ctx), nil)
	})
}

func TestStoppingWaitsForAResync(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.options.ResyncPeriod = time.Minute
		r.build().ShouldResync = func() bool { time.Sleep(5 * time.Second); return true }
		stop := r.run(r.reflector.RunWithContext)
		pass(time.Minute)
		began := time.Now()
		stop()
		r.expect("stopping took", time.Since(began), 5*time.Second)
	})
}

func TestListAndWatchReturnsWhatRunWouldReport(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*rig)
		want  error
	}{
		"list":         {func(r *rig) { r.FailNext(fakeserver.VerbList, errForbidden) }, errForbidden},
		"watch":        {func(r *rig) { r.FailNext(fakeserver.VerbWatch, errForbidden) }, errForbidden},
		"inside watch": {func(r *rig) { r.OnWatch(func(w *fakeserver.Watch) { w.Fail(errForbidden) }) }, nil},
		"no watcher": {func(r *rig) {
			r.onWatch = func(context.Context, metav1.ListOptions) (watch.Interface, error) { return nil, nil }
		}, errNoWatcher},
		"watcher with an error": {func(r *rig) {
			r.onWatch = func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				w, _ := r.Server.WatchWithContext(ctx, options)
				r.Cleanup(func() { r.expect("open watchers", len(r.Watches()), 0) })
				return w, errForbidden
			}
		}, errForbidden},
		"Goexit": {func(r *rig) {
			r.onList = func(context.Context, metav1.ListOptions) (runtime.Object, error) { goruntime.Goexit(); return nil, nil }
		}, errSourceExited},
	} {
		t.Run(name, func(t *testing.T) {
			withLists(t, func(r *rig) {
				c.spoil(r)
				if err := r.build().ListAndWatchWithContext(r.Context()); !errors.Is(err, c.want) {
					r.Errorf("got %v, want %v", err, c.want)
				}
				r.expect("failing, and reports", []any{r.status().LastError != nil, r.reported.take()}, "[true []]")
			})
		})
	}
}

func TestPanicOfTheListerWatcherReachesTheCaller(t *testing.T) {
	withLists(t, func(r *rig) {
		r.onList = func(context.Context, metav1.ListOptions) (runtime.Object, error) { panic("no list") }
		defer func() { r.expect("panic", recover(), "no list") }()
		_ = r.build().ListAndWatchWithContext(r.Context())
	})
}

func TestRequestContextAndOnRun(t *testing.T) {
	type key struct{}
	inMode(t, true, fakeserver.Config{NoStreaming: true}, func(r *rig) {
		var seen journal
		r.options.PagePolicy = PagePolicy{Size: 3, PreferStream: true}
		r.options.RequestContext = func(ctx context.Context, options metav1.ListOptions) context.Context {
			return context.WithValue(ctx, key{}, options.Continue != "")
		}
		r.options.OnRun = func(running *Reflector) func() {
			seen.add(fmt.Sprint("run:", running == r.reflector))
			return func() { seen.add(string(r.monitor.Status().Phase)) }
		}
		r.Intercept(func(ctx context.Context, request fakeserver.Request) error {
			seen.add(fmt.Sprint(request.Verb, ":", ctx.Value(key{})))
			return nil
		})
		r.start()()
		r.expect("calls", seen.take(), "[run:true stream:false list:false list:true watch:false Stopped]")
	})
}

func TestDefaultBackoff(t *testing.T) {
	withLists(t, func(r *rig) {
		r.options.Backoff = nil
		r.failAll(errUnavailable, fakeserver.VerbList)
		r.start()
		pass(10 * time.Minute)
		log, least := r.Requests(), 800*time.Millisecond
		for i := range log[1:] {
			if waited := log[i+1].At.Sub(log[i].At); waited < least || waited > 2*least {
				r.Errorf("wait %d was %v", i, waited)
			}
			least = min(2*least, 30*time.Second)
		}
		r.expect("reports", len(r.reported.take()), len(log))
	})
}

// logAt returns a context whose logger has the verbosity, and a way to read its messages.
func logAt(verbosity int) (context.Context, func() string) {
	logger := ktesting.NewLogger(ktesting.NopTL{}, ktesting.NewConfig(ktesting.Verbosity(verbosity), ktesting.BufferLogs(true)))
	return klog.NewContext(context.Background(), logger), func() string {
		var messages []string
		for _, entry := range logger.GetSink().(ktesting.Underlier).GetBuffer().Data() {
			messages = append(messages, entry.Message)
		}
		return strings.Join(messages, "; ")
	}
}

func TestOrdinaryWatchErrorsAreLoggedQuietly(t *testing.T) {
	for verbosity, want := range map[int]string{0: "", 1: "Watch closed with unexpected EOF", 4: "Watch closed with unexpected EOF; Watch closed"} {
		ctx, logged := logAt(verbosity)
		for _, err := range []error{io.EOF, io.ErrUnexpectedEOF, errExpired} {
			LogWatchError(ctx, New(new(rig), nil, nil, Options{}), err)
		}
		if got := logged(); got != want {
			t.Errorf("at verbosity %d: %q", verbosity, got)
		}
	}
}

// Users search their logs for client-go's messages.
func TestVerboseLog(t *testing.T) {
	withStreams(t, func(r *rig) {
		r.options.OnError = nil
		r.FailNext(fakeserver.VerbStream, errBusy)
		r.FailNext(fakeserver.VerbWatch, errExpired)
		time.AfterFunc(5*time.Second, r.CloseWatches)
		ctx, logged := logAt(4)
		ctx, cancel := context.WithTimeout(ctx, 6*time.Second)
		defer cancel()
		r.build().RunWithContext(ctx)
		r.expect("log", logged(), "Starting reflector; Listing and watching; watch-list failed - backing off; "+
			"Exiting watch because received the bookmark that marks the end of initial events stream; "+
			"Caches populated; Watch close; Watch closed; Stopping reflector")
	})
}

func TestWarnings(t *testing.T) {
	const stalled = "Warning: event bookmark expired"
	for name, c := range map[string]struct {
		config fakeserver.Config
		spoil  func(*rig)
		want   string
	}{
		"none":           {fakeserver.Config{}, func(r *rig) { r.options.PagePolicy.Size = 5 }, ""},
		"limit ignored":  {fakeserver.Config{IgnoreLimit: true}, func(r *rig) { r.options.PagePolicy.Size = 4 }, "Warning: the server ignored the page size"},
		"silent stream":  {fakeserver.Config{}, func(r *rig) { r.OnWatch(func(w *fakeserver.Watch) { w.PauseAfter(0) }) }, stalled},
		"stalled stream": {fakeserver.Config{}, func(r *rig) { r.OnWatch(func(w *fakeserver.Watch) { w.PauseAfter(1) }) }, stalled},
		"watch error": {fakeserver.Config{}, func(r *rig) {
			time.AfterFunc(time.Second, func() { r.FailWatches(errInternal) })
		}, "Warning: watch ended with error"},
	} {
		t.Run(name, func(t *testing.T) {
			inMode(t, true, c.config, func(r *rig) {
				c.spoil(r)
				ctx, logged := logAt(0)
				ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
				defer cancel()
				time.AfterFunc(5*time.Second, r.monitor.ForceRelist)
				r.build().RunWithContext(ctx)
				r.expect("log", logged(), c.want)
			})
		})
	}
}
