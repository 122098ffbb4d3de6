package cache

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	"example.com/reinform/internal/fanout"
	"example.com/reinform/reflector"
)

// NewSharedIndexInformerWithOptions returns an informer for the objects of lw,
// which have the type of exampleObject. It starts nothing.
//
// If options.ResyncPeriod is zero, no handler ever gets a resync. Otherwise the
// informer looks for handlers that are due at an interval that Run fixes: the
// shortest among that period and those that handlers have asked for by then. A
// handler's period is at least a second, and in effect is rounded up to a multiple
// of that interval.
func NewSharedIndexInformerWithOptions(lw ListerWatcher, exampleObject runtime.Object, options SharedIndexInformerOptions) SharedIndexInformer {
	s := &sharedIndexInformer{
		source:      lw,
		example:     exampleObject,
		store:       newCache(deletionHandling(options.KeyFunc), options.Indexers, options.storeMetrics()),
		detector:    NewCacheMutationDetector(fmt.Sprintf("%T", exampleObject)),
		monitor:     reflector.NewMonitor(),
		synced:      make(chan struct{}),
		stopped:     make(chan struct{}),
		options:     options,
		checkPeriod: options.ResyncPeriod,
	}
	s.tuner.init(exampleObject, kindOf(exampleObject, options.ObjectDescription), options.PagePolicy)
	s.options.Indexers = nil // the store has its own copy
	return s
}

// The order of locks is the store's writer, then mu, then the hub's. The
// store's writer also orders the hub's history: it is held from a change of the
// store until that is appended, and from a snapshot until its subscriber is added.
type sharedIndexInformer struct {
	source   ListerWatcher
	example  runtime.Object
	store    *cache
	hub      fanout.Hub
	detector MutationDetector
	monitor  *reflector.Monitor
	reached  versionWaiters
	tuner    tuner

	synced    chan struct{}            // closed by the goroutine of Run
	stopped   chan struct{}            // closed under mu
	hasSynced atomic.Bool              // set before synced is closed
	run       atomic.Pointer[runEntry] // nil until the reflector is made
	// someNotSyncing is set once a handler has been passed over by a resync.
	// Until then it makes no difference whether an update counts as one.
	someNotSyncing atomic.Bool
	// refreshed says that the store may hold objects of an unfinished list. Its writer guards it.
	refreshed bool

	// subscribing comes before the store's writer, so that an event waits for one
	// new handler and not for all that are being added.
	subscribing sync.Mutex

	mu            sync.Mutex // guards the rest
	started       bool
	options       SharedIndexInformerOptions
	transform     TransformFunc
	onError       WatchErrorHandlerWithContext
	checkPeriod   time.Duration // between looks for handlers that are due a resync
	registrations list.List     // of *registration, oldest first
}

func (s *sharedIndexInformer) Run(stopCh <-chan struct{}) {
	s.RunWithContext(wait.ContextForChannel(stopCh))
}

func (s *sharedIndexInformer) RunWithContext(ctx context.Context) {
	defer utilruntime.HandleCrashWithContext(ctx)
	if !s.start(ctx) {
		klog.FromContext(ctx).Info("Warning: the sharedIndexInformer has started, run more than once is not allowed")
		return
	}
	var detecting sync.WaitGroup
	if s.detectsMutations() {
		detecting.Go(func() { s.detector.Run(s.stopped) })
	}
	defer func() {
		s.mu.Lock()
		close(s.stopped)
		s.mu.Unlock()
		s.hub.Stop()
		detecting.Wait()
	}()
	s.reflect(ctx)
}

// start reports false if the informer has started before. From then on its configuration stands still.
func (s *sharedIndexInformer) start(ctx context.Context) bool {
	return s.beforeStart(func() {
		s.started = true
		s.hub.Start(ctx)
	}) == nil
}

// reflect keeps the store current until ctx ends.
func (s *sharedIndexInformer) reflect(ctx context.Context) {
	logger := klog.FromContext(ctx)
	options := reflector.Options{
		Name:                 callSite(),
		TypeDescription:      s.options.ObjectDescription,
		Logger:               &logger,
		ResyncPeriod:         s.checkPeriod,
		OnError:              s.onError,
		ReportTo:             s.monitor,
		ReplaceSilentWatches: true,
		VersionFirst:         true,
	}
	tuned := s.tuner.start(ctx, s.source, s.example, s.store, &options)
	defer tuned.cacheShrank(0)
	r := reflector.New(s.options.source(s.source), s.example, s.newSink(ctx, tuned), options)
	r.ShouldResync = s.chooseResyncing
	run := enterRunning(r, s)
	defer run.leave()
	s.run.Store(run)
	r.RunWithContext(ctx)
}

func (s *sharedIndexInformer) detectsMutations() bool {
	_, off := s.detector.(noMutationDetector)
	return !off
}

// beforeStart makes a change of configuration, or fails if it is too late.
func (s *sharedIndexInformer) beforeStart(change func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.started {
		return errors.New("informer has already started")
	}
	change()
	return nil
}

func (s *sharedIndexInformer) SetTransform(transform TransformFunc) error {
	return s.beforeStart(func() { s.transform = transform })
}

func (s *sharedIndexInformer) SetWatchErrorHandler(handler WatchErrorHandler) error {
	return s.SetWatchErrorHandlerWithContext(handler.withContext())
}

func (s *sharedIndexInformer) SetWatchErrorHandlerWithContext(handler WatchErrorHandlerWithContext) error {
	return s.beforeStart(func() { s.onError = handler })
}

func (s *sharedIndexInformer) AddIndexers(indexers Indexers) error {
	if s.IsStopped() {
		return errors.New("indexer was not added because it has stopped already")
	}
	return s.store.AddIndexers(indexers)
}

// HasStarted reports whether Run has been called.
func (s *sharedIndexInformer) HasStarted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.started
}

func (s *sharedIndexInformer) IsStopped() bool     { return isClosed(s.stopped) }
func (s *sharedIndexInformer) HasSynced() bool     { return s.hasSynced.Load() }
func (s *sharedIndexInformer) GetStore() Store     { return s.store }
func (s *sharedIndexInformer) GetIndexer() Indexer { return s.store }

func (s *sharedIndexInformer) LastSyncResourceVersion() string {
	if run := s.run.Load(); run != nil {
		return run.reflector.LastSyncResourceVersion()
	}
	return ""
}

func (s *sharedIndexInformer) GetController() Controller { return informerView{s} }
