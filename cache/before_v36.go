//go:build before_v36

package cache

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"example.com/reinform/internal/compat"
)

// This file has what client-go v0.35 declares differently, except for its queues.
// A declaration without a comment gets that of the later releases when it is composed.

type syncChecking interface{}
type shardSetting interface{}
type storeVersioning interface{}
type versionedDeleting interface{}

type SharedIndexInformerOptions struct {
	ResyncPeriod      time.Duration
	Indexers          Indexers
	ObjectDescription string
	PagePolicy        PagePolicy
	KeyFunc           KeyFunc
	Filter            func(obj any) bool
}

func (*SharedIndexInformerOptions) source(lw ListerWatcher) ListerWatcher { return lw }
func (*SharedIndexInformerOptions) storeMetrics() StoreOption             { return nil }
func (*SharedIndexInformerOptions) queueMetrics() queueMetrics            { return noQueueMetrics }

type InformerOptions struct {
	ListerWatcher   ListerWatcher
	ObjectType      runtime.Object
	Handler         ResourceEventHandler
	ResyncPeriod    time.Duration
	MinWatchTimeout time.Duration
	Indexers        Indexers
	Transform       TransformFunc
	PagePolicy      PagePolicy
}

func (*InformerOptions) storeMetrics() StoreOption { return nil }

func newInformerQueue(g compat.Queueing, options InformerOptions, store Store) deltaQueue {
	if g.InOrder {
		return NewRealFIFO(nil, store, options.Transform)
	}
	return NewDeltaFIFOWithOptions(DeltaFIFOOptions{Transformer: options.Transform, KnownObjects: store, EmitDeltaTypeReplaced: true})
}

type ReflectorOptions struct {
	Name            string
	TypeDescription string
	ResyncPeriod    time.Duration
	MinWatchTimeout time.Duration
	Clock           clock.Clock
	PagePolicy      PagePolicy
}

func (*ReflectorOptions) loggerAndBackoff() (*klog.Logger, *wait.Backoff) { return nil, nil }

func NewIndexer(keyFunc KeyFunc, indexers Indexers) Indexer { return newCache(keyFunc, indexers) }

func NewThreadSafeStore(indexers Indexers, indices Indices) ThreadSafeStore {
	m := new(threadSafeMap)
	m.init(indexers)
	return m
}

type FakeCustomStore struct {
	AddFunc      func(obj any) error
	UpdateFunc   func(obj any) error
	DeleteFunc   func(obj any) error
	ListFunc     func() []any
	ListKeysFunc func() []string
	GetFunc      func(obj any) (item any, exists bool, err error)
	GetByKeyFunc func(key string) (item any, exists bool, err error)
	ReplaceFunc  func(list []any, resourceVersion string) error
	ResyncFunc   func() error
}
