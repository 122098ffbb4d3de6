package cache

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	"example.com/reinform/internal/compat"
	"example.com/reinform/reflector"
)

// Config describes a Controller.
type Config struct {
	// Queue is filled from ListerWatcher and popped into Process.
	Queue
	// ListerWatcher lists and watches the objects.
	ListerWatcher

	// Process is called for each popped item, in order, on the goroutine of Run.
	// Its errors are ignored.
	Process ProcessFunc
	// ProcessBatch, if set, takes runs of deltas in place of Process. That needs
	// a QueueWithBatch and the InOrderInformersBatchProcess feature gate.
	ProcessBatch ProcessBatchFunc

	// ObjectType is an example of the objects that a watch may bring.
	ObjectType runtime.Object
	// ObjectDescription names the objects in logs and errors.
	ObjectDescription string
	// FullResyncPeriod is the time between resyncs. Zero means never.
	FullResyncPeriod time.Duration
	// MinWatchTimeout is the least timeout that a watch asks for. Zero, and any value
	// below five minutes, means five minutes.
	MinWatchTimeout time.Duration
	// ShouldResync, if set, may veto each resync.
	ShouldResync ShouldResyncFunc

	// WatchErrorHandler, if set, wins over WatchErrorHandlerWithContext.
	WatchErrorHandler WatchErrorHandler
	// WatchErrorHandlerWithContext hears of each failure to list or to open a watch.
	// The default is DefaultWatchErrorHandler.
	WatchErrorHandlerWithContext WatchErrorHandlerWithContext

	// WatchListPageSize is as in Reflector.
	WatchListPageSize int64
	// PagePolicy bounds the replies to lists. A wrong one is reported as a failed list.
	PagePolicy PagePolicy
}

// A ShouldResyncFunc says whether a resync that is due should happen.
type ShouldResyncFunc func() bool

// A ProcessFunc handles one popped item.
type ProcessFunc func(obj any, isInInitialList bool) error

// A ProcessBatchFunc handles several deltas, oldest first.
type ProcessBatchFunc func(deltas []Delta, isInInitialList bool) error

// New returns a controller for a copy of c.
func New(c *Config) Controller {
	return &controller{config: *c, sink: sinkFor(c.Queue), monitor: reflector.NewMonitor()}
}

type controller struct {
	config    Config
	sink      reflector.Sink
	monitor   *reflector.Monitor
	reflector atomic.Pointer[Reflector]
	informer  *unsharedInformer // nil for a controller made by New
}

func (c *controller) Run(stopCh <-chan struct{}) { c.RunWithContext(wait.ContextForChannel(stopCh)) }

func (c *controller) RunWithContext(ctx context.Context) {
	defer utilruntime.HandleCrashWithContext(ctx)
	r := c.newReflector(ctx)
	c.reflector.Store(r)
	var background sync.WaitGroup
	background.Go(func() { r.RunWithContext(ctx) })
	background.Go(func() {
		<-ctx.Done()
		c.config.Close()
	})
	// If a panic is recovered, popping goes on after a second.
	wait.UntilWithContext(ctx, c.drain, time.Second)
	background.Wait()
	if c.informer != nil {
		c.informer.tuner.current().cacheShrank(0)
	}
}

func (c *controller) newReflector(ctx context.Context) *Reflector {
	onError := c.config.WatchErrorHandlerWithContext
	if c.config.WatchErrorHandler != nil {
		onError = c.config.WatchErrorHandler.withContext()
	}
	logger := klog.FromContext(ctx)
	options := reflector.Options{
		Name:                 callSite(),
		TypeDescription:      c.config.ObjectDescription,
		Logger:               &logger,
		ResyncPeriod:         c.config.FullResyncPeriod,
		MinWatchTimeout:      c.config.MinWatchTimeout,
		PagePolicy:           c.config.PagePolicy,
		OnError:              onError,
		ReplaceSilentWatches: true,
		ReportTo:             c.monitor,
		OnRun:                listedAs(c),
	}
	if c.informer != nil {
		c.informer.tune(ctx, &c.config, &options)
	}
	r := reflector.New(c.config.ListerWatcher, c.config.ObjectType, c.sink, options)
	r.ShouldResync, r.WatchListPageSize = c.config.ShouldResync, c.config.WatchListPageSize
	return r
}

func (c *controller) drain(ctx context.Context) {
	one := PopProcessFunc(c.config.Process)
	pop := func() error {
		_, err := c.config.Pop(one)
		return err
	}
	queue, batches := c.config.Queue.(QueueWithBatch)
	if batches && c.config.ProcessBatch != nil && compat.ProcessesBatches() {
		pop = func() error { return popBatchOf(queue, c.config.ProcessBatch, one) }
	}
	for ctx.Err() == nil {
		if errors.Is(pop(), ErrFIFOClosed) {
			return
		}
	}
}

func (c *controller) HasSynced() bool { return c.config.HasSynced() }

func (c *controller) LastSyncResourceVersion() string {
	if r := c.reflector.Load(); r != nil {
		return r.LastSyncResourceVersion()
	}
	return ""
}

func (c *controller) status() InformerStatus {
	status := statusOf(RoleController, c.monitor, &nothingTuned)
	if c.informer != nil {
		status = statusOf(RoleInformer, c.monitor, c.informer.tuner.current())
		status.Objects = c.informer.sink.consumer.len()
	}
	if own, ok := c.config.Queue.(interface{ base() *queueBase }); ok {
		status.Synced = own.base().seenSynced.Load()
	}
	return status
}

func (q *queueBase) base() *queueBase { return q }
