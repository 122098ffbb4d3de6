package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/subject"
)

// replay is one run of a history. Its fields belong to the goroutine that runs the steps, unless they
// say otherwise or are set before the client starts.
type replay struct {
	setup  Setup
	kit    subject.Kit
	server *fakeserver.Server
	epoch  time.Time
	out    Transcript
	shown  map[string]string // the last reported value of each piece of state
	log    Log
	meters meters

	client   subject.Runner
	informer subject.Informer // nil for a reflector
	shared   subject.Shared   // nil for all but a shared informer
	sink     *sink            // nil for all but a reflector
	handlers []*handler
	indexes  []string
	poisoned [len(identities)]bool

	running, stopping bool
	prefilled         bool // the store was written to before the first list, which may then bring updates
	returned          atomic.Bool
	mayGoBack         atomic.Bool // the store may come to hold an older version than a handler has seen
	resyncFailedAt    atomic.Int64
	link              link
	backoff           backoff
	trouble           trouble

	mu    sync.Mutex // guards notes, and link.request and link.watch
	notes []string   // what other goroutines have to report
}

// Replay runs a history on an implementation. It panics if that leaves a goroutine behind.
func Replay(t *testing.T, h History, kit subject.Kit) Transcript {
	var out Transcript
	synctest.Test(t, func(*testing.T) {
		r := newReplay(h.Setup, kit)
		r.do(h.Setup.String(), r.construct)
		for _, step := range h.Before {
			r.step(step)
		}
		ctx, cancel := context.WithCancel(klog.NewContext(context.Background(), r.log.Logger("run")))
		defer cancel()
		r.start(ctx)
		for _, step := range h.Steps {
			r.step(step)
		}
		r.stop(ctx, cancel)
		out = r.out
	})
	return out
}

func newReplay(setup Setup, kit subject.Kit) *replay {
	r := &replay{setup: setup, kit: kit, epoch: time.Now(), shown: map[string]string{}, meters: meters{values: map[string]float64{}}}
	Use(&r.log, setup.GatesOff...)
	config := setup.Server
	config.IgnoreTimeouts = true // they are random; a Close step stands in for them
	if setup.ServerShards {
		config.Shards = []fakeserver.ShardSelector{subject.HalfShard}
	}
	r.server = fakeserver.New(config)
	r.server.Intercept(r.hold)
	r.server.OnWatch(r.adopt)
	r.backoff = newBackoff(setup, kit.Ours())
	return r
}

func (r *replay) now() time.Duration { return time.Since(r.epoch) }

// note reports a line from any goroutine.
func (r *replay) note(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notes = append(r.notes, line)
}

// do writes a title, acts, and reports all that follows from it without time passing.
func (r *replay) do(title string, act func()) {
	r.out = append(r.out, title)
	act()
	r.settle()
	r.observe()
}

func (r *replay) options() subject.Options {
	s := r.setup
	o := subject.Options{
		Source:            r.server,
		Type:              &corev1.ConfigMap{},
		Logger:            new(r.log.Logger("options")),
		Resync:            s.Resync,
		Indexers:          indexer(indexNames[0]),
		MinWatchTimeout:   s.MinWatchTimeout,
		WatchListPageSize: s.WatchListPageSize,
		Policy:            s.Policy,
		UseSetters:        s.UseSetters,
	}
	if s.Transform {
		o.Transform = transform
	}
	if s.Metrics {
		o.Metrics = &r.meters
	}
	if s.Described {
		o.Name, o.Description = "mirror", "config maps"
	}
	if s.Sharded {
		o.Shard = subject.HalfShard
	}
	if s.RetryInternal {
		o.RetryInternalErrors = 30 * time.Second
	}
	if s.OwnBackoff {
		o.Backoff = new(ownBackoff)
	}
	if s.SkipResyncs {
		var asked atomic.Int64
		o.ShouldResync = func() bool { return asked.Add(1)%2 == 0 }
	}
	if s.ErrorHandler && !s.paged() {
		o.OnError = func(err error) {
			r.note(anonymous(fmt.Sprintf("error handler: %v (%T, reason %q, canceled %t)", err, err, apierrors.ReasonForError(err), errors.Is(err, context.Canceled))))
		}
	}
	return o
}

func (r *replay) construct() {
	o := r.options()
	switch r.setup.Client {
	case Reflector:
		r.sink = &sink{replay: r}
		var store subject.Sink = versionedSink{r.sink}
		if r.setup.PlainSink {
			store = r.sink
		}
		r.client = r.kit.NewReflector(o, store)
		return
	case Shared:
		r.shared = r.kit.NewShared(o)
		r.informer = r.shared
	case Unshared:
		r.informer = r.kit.NewUnshared(o, r.newHandler())
	case RealFIFO:
		r.informer = r.kit.NewController(o, subject.RealFIFO, r.newHandler())
	case DeltaFIFO:
		r.informer = r.kit.NewController(o, subject.DeltaFIFO, r.newHandler())
	}
	r.client = r.informer
	r.indexes = []string{indexNames[0]}
}

func (r *replay) newHandler() *handler {
	h := &handler{name: fmt.Sprint("h", len(r.handlers)), replay: r}
	r.handlers = append(r.handlers, h)
	return h
}

func (r *replay) start(ctx context.Context) {
	r.do("run", func() {
		r.running = true
		go func() {
			r.client.RunWithContext(ctx)
			r.returned.Store(true)
		}()
	})
}

func (r *replay) stop(ctx context.Context, cancel func()) {
	if r.shared != nil {
		r.do("configure and run it again", func() {
			r.out.add(fmt.Sprint(r.shared.Reconfigure()))
			r.shared.RunWithContext(ctx)
		})
	}
	r.leaveStreamBackoff()
	r.do("stop", func() {
		r.running, r.stopping = false, true
		for _, h := range r.handlers {
			h.end()
		}
		cancel()
		// Time for a handler to wait out a panic, or else just for a request to unwind.
		if slices.ContainsFunc(r.handlers, func(h *handler) bool { _, recovering := h.state(); return recovering }) {
			time.Sleep(time.Second)
		}
		time.Sleep(2 * unwind)
	})
	r.releaseAll()
	if !r.returned.Load() {
		r.out.add(violation + "Run has not returned")
	}
	if open := len(r.server.Watches()); open > 0 {
		r.out.add(violation + fmt.Sprint(open, " watchers were never stopped"))
	}
	if r.shared != nil {
		r.step(Step{Op: AddHandler, Time: -1})
		r.step(Step{Op: AddIndexer, N: 1})
		r.step(Step{Op: Remove})
	}
	r.do("wait an hour", func() { time.Sleep(time.Hour) })
}
