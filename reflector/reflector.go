package reflector

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/watchlist"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"

	"example.com/reinform/internal/compat"
	"example.com/reinform/listwatch"
)

const shortestWatchTimeout = 5 * time.Minute

// Options configures a Reflector. Every field may be left out.
type Options struct {
	Logger          *klog.Logger // for construction; a run logs to its context's
	Name            string
	TypeDescription string // by default, taken from the example object
	ResyncPeriod    time.Duration
	MinWatchTimeout time.Duration // at least five minutes
	Clock           clock.Clock
	Backoff         *wait.Backoff
	PagePolicy      PagePolicy

	// OnError is called, on the reflector's goroutine, when a list fails or a
	// watch cannot be opened. The default is LogWatchError.
	OnError func(ctx context.Context, r *Reflector, err error)

	// Monitor is ReportTo and ReplaceSilentWatches in one.
	//
	// Deprecated: set those.
	Monitor *Monitor
	// VersionFirst makes LastSyncResourceVersion move before the sink is
	// called, for a sink that tells others of a change before it returns.
	VersionFirst bool

	// ReportTo shows the reflector's status and passes on ForceRelist. It changes
	// nothing that the reflector does by itself.
	ReportTo *Monitor
	// ReplaceSilentWatches opens a new watch when one has been silent for its
	// timeout and a minute more. Informers set it. A bare reflector may feed an
	// API server's watch cache, whose ListerWatcher ignores timeouts and whose
	// restart drops every client.
	ReplaceSilentWatches bool
	// ResumeWatches puts off the relist after a fault that says nothing against
	// the watch's resourceVersion: a 5xx, a broken or failed connection, or a watch
	// that closes empty. The watch is first resumed up to five times, each after a
	// backoff. Those faults show in the status, and do not reach OnError.
	ResumeWatches bool
	// RequestContext derives the context for each call of the ListerWatcher. It
	// gets the options of that call: of one page, a watch or a streaming list.
	RequestContext func(context.Context, metav1.ListOptions) context.Context
	// OnRun is called at the start of each Run or ListAndWatch, and what it
	// returns is called at the end.
	OnRun func(*Reflector) (stopped func())
}

// A Reflector keeps a store current with one collection on a server. Its
// exported fields are read while it runs, so set them first.
type Reflector struct {
	// WatchListPageSize is the limit of list requests, unless a PagePolicy has a
	// Size. Servers ignore it on a first list, and it makes a relist read an old
	// version from etcd, so a PagePolicy is the better choice.
	WatchListPageSize int64
	// ShouldResync, if set, is asked at each resync period whether to resync.
	// It is called on a goroutine of its own.
	ShouldResync func() bool
	// MaxInternalErrorRetryDuration is for how long a watch that ends in
	// internal errors is resumed without a relist.
	MaxInternalErrorRetryDuration time.Duration

	options  Options // with defaults filled in
	source   listwatch.ListerWatcherWithContext
	sink     Sink
	expected expectation
	streams  bool
	backoff  backoff

	limitIgnored sync.Once
	notBefore    atomic.Pointer[time.Time] // the end of a delay that the server named, in real time

	mu       sync.Mutex // guards position
	position position
}

// New returns a reflector from source to sink. Unless example is nil, watch
// events of another type are dropped; an unstructured example may also fix the
// apiVersion and kind. New starts nothing.
func New(source listwatch.ListerWatcher, example any, sink Sink, options Options) *Reflector {
	r := &Reflector{
		source:   listwatch.ToListerWatcherWithContext(source),
		sink:     sink,
		expected: expect(example),
		position: position{pageSize: max(0, options.PagePolicy.Size)},
	}
	options.TypeDescription = cmp.Or(options.TypeDescription, r.expected.String())
	options.MinWatchTimeout = max(options.MinWatchTimeout, shortestWatchTimeout)
	if options.Clock == nil {
		options.Clock = clock.RealClock{}
	}
	if options.OnError == nil {
		options.OnError = LogWatchError
	}
	options.ReplaceSilentWatches = options.ReplaceSilentWatches || options.Monitor != nil
	options.ReportTo = cmp.Or(options.ReportTo, options.Monitor, NewMonitor())
	r.options = options
	r.backoff.initial = *cmp.Or(options.Backoff, &defaultBackoff)
	r.backoff.current, r.backoff.resetAt = r.backoff.initial, r.now()
	r.streams = r.mayStream(source) && options.PagePolicy.allowsStream()
	return r
}

func (r *Reflector) mayStream(source listwatch.ListerWatcher) bool {
	if !compat.StreamsLists() {
		return false
	}
	if !watchlist.DoesClientNotSupportWatchListSemantics(source) {
		return true
	}
	logger := *cmp.Or(r.options.Logger, ptr.To(klog.Background()))
	klog.LoggerWithName(logger, r.Name()).V(2).Info(
		"The client used to build this informer/reflector doesn't support WatchList semantics. The feature will be disabled. "+
			"This is expected in unit tests but not in production. "+
			"For details, see the documentation of watchlist.DoesClientNotSupportWatchListSemantics().",
		"feature", compat.StreamingGate)
	return false
}

// Name identifies the reflector in logs.
func (r *Reflector) Name() string { return r.options.Name }

// TypeDescription names the type of the objects, for display only.
func (r *Reflector) TypeDescription() string { return r.options.TypeDescription }

// LastSyncResourceVersion returns the last version seen in a list or a watch.
// The store may not have reached it yet.
func (r *Reflector) LastSyncResourceVersion() string { return r.where().version }

// Run is RunWithContext until stopCh is closed.
func (r *Reflector) Run(stopCh <-chan struct{}) { r.RunWithContext(wait.ContextForChannel(stopCh)) }

// RunWithContext lists and watches again and again, with a backoff, until ctx ends.
func (r *Reflector) RunWithContext(ctx context.Context) {
	s := r.newSession(ctx)
	defer s.close()
	fields := []any{"type", r.TypeDescription(), "resyncPeriod", r.options.ResyncPeriod, "reflector", r.Name()}
	s.logger.V(3).Info("Starting reflector", fields...)
	for {
		err := s.reportedCycle()
		if !errors.Is(err, errRelist) {
			// Users' tests rely on this wait being on real time.
			err = s.pause(clock.RealClock{})
		}
		if errors.Is(err, errStopped) {
			break
		}
	}
	s.logger.V(3).Info("Stopping reflector", fields...)
}

func (s *session) reportedCycle() error {
	defer utilruntime.HandleCrashWithContext(s.ctx)
	err := s.cycle()
	switch {
	case err == nil || interrupted(err):
	case s.listsForStream && (isServerAway(err) || isUnreachable(err) || isAborted(err)):
		// client-go would still be streaming, and some handlers end the process.
		s.logger.Info("Warning: the list in place of a streaming list failed", s.fields("err", err)...)
	default:
		s.options.OnError(s.ctx, s.Reflector, err)
	}
	return err
}

// ListAndWatch is ListAndWatchWithContext until stopCh is closed.
func (r *Reflector) ListAndWatch(stopCh <-chan struct{}) error {
	return r.ListAndWatchWithContext(wait.ContextForChannel(stopCh))
}

// ListAndWatchWithContext lists once, and then watches until ctx ends or a
// relist is needed. It returns an error only if the list failed or a watch
// could not be opened.
func (r *Reflector) ListAndWatchWithContext(ctx context.Context) error {
	s := r.newSession(ctx)
	defer s.close()
	if err := s.cycle(); !interrupted(err) {
		return err
	}
	return nil
}

func (r *Reflector) now() time.Time { return r.options.Clock.Now() }

// fields returns the reflector's log fields followed by more.
func (r *Reflector) fields(more ...any) []any {
	return append([]any{"reflector", r.Name(), "type", r.TypeDescription()}, more...)
}

func (r *Reflector) where() position {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.position
}

func (r *Reflector) move(change func(*position)) {
	r.mu.Lock()
	change(&r.position)
	r.mu.Unlock()
}

func (r *Reflector) setVersion(version string) { r.move(func(p *position) { p.version = version }) }

func (r *Reflector) setUnavailable(unavailable bool) {
	r.move(func(p *position) { p.unavailable = unavailable })
}

// timeoutSeconds is random, so that the watches of many clients end at different times.
func (r *Reflector) timeoutSeconds() int64 {
	return int64(r.options.MinWatchTimeout.Seconds() * (1 + rand.Float64()))
}
