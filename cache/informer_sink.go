package cache

import (
	"context"
	"errors"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/fanout"
	"example.com/reinform/internal/table"
	"example.com/reinform/reflector"
)

// An informerSink applies what a reflector brings straight to a shared
// informer's store and log, with no queue between.
//
// A panic while the store is written, as from an index function, is handled
// here. If the process survives it, the watch goes on.
type informerSink struct {
	informer  *sharedIndexInformer
	objects   *threadSafeMap
	ctx       context.Context // for logging
	transform TransformFunc   // may be nil
	intake    *intake         // of the last list
	gates     compat.Queueing
	metrics   queueMetrics
	// fromZero is set after an empty list at version "0", as fakes give. Every
	// add is then new, although the reflector does not trust their order.
	fromZero bool
}

// errIndexPanicked is the result of a write that did not happen, once its panic has been handled.
var errIndexPanicked = errors.New("an index function panicked")

// newSink needs s.mu.
func (s *sharedIndexInformer) newSink(ctx context.Context) *informerSink {
	sink := &informerSink{
		informer: s, objects: &s.store.objects, ctx: ctx,
		transform: s.transform, gates: compat.InformerQueueing(),
	}
	if sink.gates.InOrder {
		sink.metrics = newQueueMetrics(s.options.Identifier, s.options.InformerMetricsProvider)
	}
	return sink
}

func (s *informerSink) newIntake(errorPrefix string) *intake {
	options := &s.informer.options
	in := &intake{transform: s.transform, filter: options.Filter, keyFunc: s.informer.store.keyFunc, errorPrefix: errorPrefix}
	if options.Filter != nil && options.KeyFunc != nil {
		in.keys = new(shrinkingMap[string])
	}
	return in
}

func (s *informerSink) Add(obj any) error {
	if s.fromZero {
		defer s.Reached(versionOf(obj).Value)
	}
	return s.Update(obj)
}

func (s *informerSink) Update(obj any) error {
	key, stored, err := s.intake.admit(obj)
	switch {
	case err == nil:
		return s.write(table.Change{Key: key, Object: stored}, versionOf(stored))
	case errors.Is(err, errFiltered):
		return s.write(table.Change{Key: key, Delete: true}, versionOf(stored))
	case errors.Is(err, errNeverStored):
		return s.Bookmark(versionOf(stored).Value)
	}
	return err
}

// Delete goes ahead with the cached object if the transform fails, and returns that failure.
func (s *informerSink) Delete(obj any) error {
	version := versionOf(obj)
	key, final, err := s.intake.admitRemoval(obj)
	switch {
	case err == nil:
		return s.write(table.Change{Key: key, Object: final, Delete: true}, versionOf(final))
	case errors.Is(err, errNeverStored):
		return s.Bookmark(version.Value)
	}
	if key, found := s.intake.locate(obj, &s.objects.table); found {
		_ = s.write(table.Change{Key: key, Delete: true}, version) // a delete runs no index function
	}
	return err
}

// write changes the store and tells the handlers. A delete with no object stands for the cached one.
func (s *informerSink) write(change table.Change, version table.Version) (err error) {
	err = errIndexPanicked
	defer utilruntime.HandleCrashWithContext(s.ctx)
	if s.metrics.enabled {
		defer s.observe(s.enqueued())
	}
	w := s.objects.table.Lock()
	defer w.Unlock()
	old, existed, indexErr := w.Apply(change, version)
	err = nil
	s.objects.wrote(version, indexErr)
	event := eventFor(change, old, existed, fanout.Add)
	switch {
	case !change.Delete:
		s.informer.detector.AddObject(change.Object)
		if existed && s.informer.someNotSyncing.Load() {
			event.Kind = updateKind(old, change.Object)
		}
	case !existed && (change.Object == nil || s.intake.filter != nil || !s.gates.InOrder):
		return nil
	case change.Object == nil:
		event.Object = old
	}
	s.informer.hub.Append(change.Key, event)
	return nil
}

func (s *informerSink) Flush() {}

// enqueued and observe publish what a queue would for an item that it passes on at once.
func (s *informerSink) enqueued() time.Time {
	s.metrics.depth.Set(1)
	s.metrics.depth.Set(0)
	return time.Now()
}

func (s *informerSink) observe(began time.Time) {
	s.metrics.latency.Observe(time.Since(began).Seconds())
}

// queuesSomething reports whether a queue would get any item for a resync, or for a list of this length.
func (s *informerSink) queuesSomething(listed int) bool {
	return s.gates.Atomic || listed > 0 || s.objects.table.Len() > 0
}

func (s *informerSink) Bookmark(resourceVersion string) error {
	if s.gates.Atomic {
		if s.metrics.enabled {
			defer s.observe(s.enqueued())
		}
		s.objects.Bookmark(resourceVersion)
	}
	return nil
}

func (s *informerSink) Reached(resourceVersion string) { s.informer.reached.set(resourceVersion) }

func (s *informerSink) Resync() error {
	if s.metrics.enabled && s.queuesSomething(0) {
		defer s.observe(s.enqueued())
	}
	w := s.objects.table.Lock()
	defer w.Unlock()
	objects := s.objects.table.Snapshot()
	if s.informer.detectsMutations() {
		s.watchForMutations(objects)
	}
	s.informer.hub.Resync(objects)
	return nil
}

func (s *informerSink) watchForMutations(objects table.Snapshot) {
	for _, obj := range objects.All() {
		s.informer.detector.AddObject(obj)
	}
}

func (s *informerSink) NewList(streamed bool) reflector.List {
	in, rows := s.newIntake(transformErrorPrefix(streamed, s.gates.Atomic)), new(table.Rows)
	keyOfRemoved := func(obj any) (string, error) {
		if s.informer.options.KeyFunc == nil {
			// Most transforms keep the name, and then there is no need to run this one.
			if key, err := MetaNamespaceKeyFunc(obj); err == nil {
				if _, staged := rows.Get(key); staged {
					return key, nil
				}
			}
		}
		key, _, err := in.admitRemoval(obj)
		if err != nil && !errors.Is(err, errNeverStored) {
			if key, found := in.locate(obj, rows); found {
				return key, nil
			}
		}
		return key, err
	}
	return &stagedList{
		rows: rows, streamed: streamed, admit: in.admit, keyOfRemoved: keyOfRemoved, cached: nonEmpty(&s.objects.table),
		commit: func(list *stagedList, resourceVersion string) error {
			s.intake, in.errorPrefix = in, ""
			return s.commit(list, resourceVersion)
		},
	}
}

func (s *informerSink) commit(list *stagedList, resourceVersion string) (err error) {
	err = errIndexPanicked
	defer utilruntime.HandleCrashWithContext(s.ctx)
	if s.metrics.enabled && s.queuesSomething(list.Len()) {
		defer s.observe(s.enqueued())
	}
	version := exactly(resourceVersion)
	if !s.gates.Atomic {
		// The objects would have been written one by one.
		if version = (table.Version{}); list.Len() > 0 {
			_, last := list.at(list.Len() - 1)
			version = versionOf(last)
		}
	}

	informer, initial := s.informer, !s.informer.HasSynced()
	w := s.objects.table.Lock()
	defer w.Unlock()
	old, indexErr := w.Replace(list.rows, version)
	err = nil
	s.fromZero = resourceVersion == "0" && list.Len() == 0
	informer.reached.set(resourceVersion)
	if initial {
		defer informer.hub.MarkSynced()
		defer close(informer.synced)
	}
	s.objects.wrote(version, indexErr)

	if informer.detectsMutations() {
		s.watchForMutations(list.rows.Snapshot())
	}
	first, second := list.tombstones(old), list.arrivals(old, addKind(initial), !s.gates.Atomic)
	if !s.gates.InOrder {
		first, second = second, first
	}
	informer.hub.AppendAll(first)
	informer.hub.AppendAll(second)
	return nil
}
