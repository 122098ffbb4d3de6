package reflector

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/watchlist"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"

	"example.com/reinform/internal/compat"
	"example.com/reinform/listwatch"
)

const shortestWatchTimeout = 5 * time.Minute

// A Reflector keeps a store current with one collection on a server. It gives the store a whole
// list, by a streaming list where it can, and then each change that a watch brings. When a watch
// cannot be resumed, it lists again.
//
// It does nothing until it is run. Its exported fields are read while it runs, so set them first.
type Reflector struct {
	// WatchListPageSize is the limit of list requests, unless a PagePolicy has a Size. With zero,
	// a first list and a consistent read ask for 500 items a page, and a relist sends no limit, so
	// that the server's watch cache can answer it.
	//
	// The watch cache ignores a limit on a first list, and a limit makes a relist read an old
	// resourceVersion from etcd, which is costly. A PagePolicy is the better choice.
	WatchListPageSize int64
	// ShouldResync is asked at each resync period whether to call the store's Resync. Nil means
	// always. It is called on a goroutine of its own.
	ShouldResync func() bool
	// MaxInternalErrorRetryDuration is for how long a watch that ends in internal errors is
	// resumed without a relist. Zero means not at all.
	MaxInternalErrorRetryDuration time.Duration

	options      Options // with defaults filled in
	source       listwatch.ListerWatcherWithContext
	sink         Sink
	expected     expectedType
	mayStream    bool
	limitIgnored sync.Once

	mu   sync.Mutex // guards plan
	plan plan
}

// New returns a reflector from source to sink. Unless example is nil, watch events of another type
// are dropped; an unstructured example may also fix the apiVersion and kind. New starts nothing.
func New(source listwatch.ListerWatcher, example any, sink Sink, options Options) *Reflector {
	options.TypeDescription = cmp.Or(options.TypeDescription, Describe(example))
	options.MinWatchTimeout = max(options.MinWatchTimeout, shortestWatchTimeout)
	options.ReplaceSilentWatches = options.ReplaceSilentWatches || options.Monitor != nil
	if options.ReportTo = cmp.Or(options.ReportTo, options.Monitor); options.ReportTo == nil {
		options.ReportTo = NewMonitor()
	}
	if options.Clock == nil {
		options.Clock = clock.RealClock{}
	}
	if options.OnError == nil {
		options.OnError = LogWatchError
	}
	policy, waits := options.PagePolicy, *cmp.Or(options.Backoff, &defaultBackoff)
	return &Reflector{
		options:   options,
		source:    listwatch.ToListerWatcherWithContext(source),
		sink:      sink,
		expected:  typeOf(example),
		mayStream: offersStreams(source, options) && policy.allowsStreams(),
		plan:      plan{policy: policy, pageSize: policy.Size, backoff: backoff{initial: waits, current: waits, resetAt: options.Clock.Now()}},
	}
}

func offersStreams(source listwatch.ListerWatcher, options Options) bool {
	if !compat.StreamsLists() {
		return false
	}
	if !watchlist.DoesClientNotSupportWatchListSemantics(source) {
		return true
	}
	compat.LogNoStreaming(ptr.Deref(options.Logger, klog.Background()), options.Name, source)
	return false
}

// Name identifies the reflector in logs.
func (r *Reflector) Name() string { return r.options.Name }

// TypeDescription names the type of the objects. It is for display, and not to be parsed or compared.
func (r *Reflector) TypeDescription() string { return r.options.TypeDescription }

// LastSyncResourceVersion returns the last resourceVersion seen in a list or a watch, or "" before
// the first list. Any goroutine may call it, but it is not in step with reads of the store.
func (r *Reflector) LastSyncResourceVersion() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.plan.resourceVersion
}

// Run is RunWithContext until stopCh is closed. Code with contextual logging should use that.
func (r *Reflector) Run(stopCh <-chan struct{}) { r.RunWithContext(wait.ContextForChannel(stopCh)) }

// RunWithContext does what ListAndWatchWithContext does, again and again with a backoff, and gives
// its errors to the watch error handler. It returns when ctx has ended and the store is no longer
// being called, after waiting at most a second for a request that is under way.
func (r *Reflector) RunWithContext(ctx context.Context) {
	s := r.newRun(ctx)
	defer s.close()
	fields := []any{"type", r.TypeDescription(), "resyncPeriod", r.options.ResyncPeriod, "reflector", r.Name()}
	s.logger.V(3).Info("Starting reflector", fields...)
	for err := error(nil); !errors.Is(err, errStopped); {
		if err = s.listAndWatchOrReport(); !errors.Is(err, errRelist) {
			err = s.backOff(compat.RelistClock(s.options.Clock))
		}
	}
	s.logger.V(3).Info("Stopping reflector", fields...)
}

// ListAndWatch is ListAndWatchWithContext until stopCh is closed. Code with contextual logging should use that.
func (r *Reflector) ListAndWatch(stopCh <-chan struct{}) error {
	return r.ListAndWatchWithContext(wait.ContextForChannel(stopCh))
}

// ListAndWatchWithContext lists once, and then watches from the list's resourceVersion until ctx
// ends or a relist is needed. It returns an error only if the list failed or a watch could not be
// opened. An error inside a watch is logged.
func (r *Reflector) ListAndWatchWithContext(ctx context.Context) error {
	s := r.newRun(ctx)
	defer s.close()
	if err := s.listAndWatch(); !interrupted(err) {
		return err
	}
	return nil
}

func (r *Reflector) now() time.Time { return r.options.Clock.Now() }

// fields returns the reflector's log fields followed by more.
func (r *Reflector) fields(more ...any) []any {
	return append([]any{"reflector", r.Name(), "type", r.TypeDescription()}, more...)
}

// planNow returns a copy of the plan, for reading.
func (r *Reflector) planNow() *plan {
	r.mu.Lock()
	defer r.mu.Unlock()
	return ptr.To(r.plan)
}

func (r *Reflector) updatePlan(change func(*plan)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.plan)
}

func (r *Reflector) setResourceVersion(resourceVersion string) {
	r.updatePlan(func(p *plan) { p.resourceVersion = resourceVersion })
}

// timeoutSeconds is random, so that the watches of many clients end at different times.
func (r *Reflector) timeoutSeconds() int64 {
	return int64(r.options.MinWatchTimeout.Seconds() * (1 + rand.Float64()))
}
