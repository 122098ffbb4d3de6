// Package subject describes an implementation of tools/cache in types that belong to neither
// implementation, so that one test can drive both.
package subject

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"
)

// Kit is one implementation. Its constructors panic on options that it refuses.
type Kit interface {
	// Ours is false for upstream.
	Ours() bool
	NewShared(Options) Shared
	NewUnshared(Options, Handler) Informer
	// NewController calls New with a Config whose Process keeps a store and calls the handler.
	NewController(Options, Queue, Handler) Informer
	NewReflector(Options, Sink) Reflector
	NewStore(key func(any) (string, error)) Store
	// Tombstone opens a DeletedFinalStateUnknown.
	Tombstone(obj any) (key string, last any, ok bool)
	WaitForCacheSync(stop <-chan struct{}, synced func() bool) bool
}

// Options holds the options of every constructor. Each takes those that it has in the release under test.
type Options struct {
	Source      Source
	Type        runtime.Object
	Name        string
	Description string
	Logger      *klog.Logger
	Resync      time.Duration
	Indexers    Indexers
	Transform   Transform
	Metrics     Metrics
	// OnError is called before the default watch error handler.
	OnError             func(error)
	ShouldResync        func() bool
	MinWatchTimeout     time.Duration
	WatchListPageSize   int64
	RetryInternalErrors time.Duration
	Backoff             *wait.Backoff

	// Policy is ignored by upstream.
	Policy PagePolicy
	// Shard needs client-go v0.38.
	Shard ShardSelector
	// UseSetters gives a shared informer its policy and shard after construction.
	UseSetters bool
}

// PagePolicy mirrors ours.
type PagePolicy struct {
	Size, MinSize int64
	PreferStream  bool
}

// Queue picks the queue of a Config.
type Queue int

// The queues.
const (
	RealFIFO Queue = iota
	DeltaFIFO
)

// Indexers are index functions by name.
type Indexers map[string]func(any) ([]string, error)

// Transform is a TransformFunc.
type Transform = func(any) (any, error)

// Source is a ListerWatcher.
type Source interface {
	List(metav1.ListOptions) (runtime.Object, error)
	Watch(metav1.ListOptions) (watch.Interface, error)
}

// Handler is a ResourceEventHandler.
type Handler interface {
	OnAdd(obj any, isInInitialList bool)
	OnUpdate(oldObj, newObj any)
	OnDelete(obj any)
}

// Metrics makes the metrics of one informer.
type Metrics interface {
	New(kind, informer string) Metric
}

// Metric is a gauge and a histogram.
type Metric interface {
	Set(float64)
	Observe(float64)
}

// Sink is a ReflectorStore.
type Sink interface {
	Add(any) error
	Update(any) error
	Delete(any) error
	Replace([]any, string) error
	Resync() error
}

// Store is part of a Store.
type Store interface {
	Sink
	List() []any
	ListKeys() []string
	GetByKey(string) (any, bool, error)
}

// VersionOf returns a store's LastStoreSyncResourceVersion, a method that came with client-go v0.36.
func VersionOf(store Store) string {
	if versioned, ok := store.(interface{ LastStoreSyncResourceVersion() string }); ok {
		return versioned.LastStoreSyncResourceVersion()
	}
	return "no such method"
}

// Indexer is part of an Indexer.
type Indexer interface {
	Store
	ListIndexFuncValues(index string) []string
	IndexKeys(index, value string) ([]string, error)
}

// Runner is what informers and reflectors have in common.
type Runner interface {
	RunWithContext(context.Context)
	LastSyncResourceVersion() string
}

// Reflector is part of a Reflector.
type Reflector interface {
	Runner
	Name() string
}

// Informer is a Controller with its store.
type Informer interface {
	Runner
	HasSynced() bool
	// Checker returns the name and channel of HasSyncedChecker, or zero values before v0.36.
	Checker() (string, <-chan struct{})
	Indexer() Indexer
}

// Shared is a SharedIndexInformer.
type Shared interface {
	Informer
	// AddHandler uses the plainest AddEventHandler method that takes the arguments that are not nil.
	AddHandler(handler Handler, resync *time.Duration, logger *klog.Logger) (Registration, error)
	RemoveHandler(Registration) error
	AddIndexers(Indexers) error
	// Reconfigure calls each Set method that only works before Run, and returns their errors.
	Reconfigure() []error
	HasStarted() bool
	IsStopped() bool
	// ControllerState returns HasSynced and LastSyncResourceVersion of GetController.
	ControllerState() (bool, string)
}

// Registration is part of a ResourceEventHandlerRegistration.
type Registration interface {
	HasSynced() bool
}
