package fanout

import (
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"k8s.io/utils/trace"
)

// pauseAfterPanic keeps a handler that always panics from flooding the log.
const pauseAfterPanic = time.Second

// A batch's first callback counts as begun with the turn. The next exactProgress
// are each published, and then one in progressStep.
const exactProgress, progressStep = 7, 16

// A batch is the callbacks of one turn. It belongs to one worker.
type batch struct {
	subscription *Subscription
	handler      Handler
	logger       klog.Logger
	syncing      bool

	// One of these three holds the callbacks. A lone one is copied out, so that
	// a handler which blocks in it holds nothing else.
	events  []Event
	objects []any
	one     Event // for objects, only its Kind is set

	// These apply to a lone callback only.
	pauseEnded   <-chan struct{}
	traceName    string
	traceBacklog int

	// The outcome.
	started          int
	initialAdds      int // that returned
	panicked, paused bool
}

func (b *batch) setOne(e Event, syncing bool) { b.one, b.syncing = e, syncing }

func (b *batch) setEvents(events []Event, syncing bool) {
	if len(events) == 1 {
		b.setOne(events[0], syncing)
	} else {
		b.events, b.syncing = events, syncing
	}
}

func (b *batch) setObjects(objects []any, kind Kind) {
	if len(objects) == 1 {
		b.setOne(replayed(kind, objects[0]), true)
	} else {
		b.objects, b.one.Kind = objects, kind
	}
}

// run makes the callbacks, up to one that panics or the subscription's end.
func (b *batch) run() {
	b.panicked = true
	defer utilruntime.HandleCrashWithLogger(b.logger)
	switch {
	case b.events != nil:
		b.runEvents()
	case b.objects != nil:
		b.runObjects()
	default:
		b.runOne()
	}
	b.panicked = false
}

// begin reports whether callback i may go ahead.
func (b *batch) begin(i int) bool {
	// An atomic store costs as much as a quick callback, so a long batch rations them.
	if b.started = i + 1; uint(i-1) < exactProgress || uint(i)%progressStep == progressStep-1 {
		b.subscription.started.Store(int32(b.started))
	}
	return !b.subscription.ended.Load()
}

func (b *batch) deliver(e *Event) {
	e.Deliver(b.handler)
	if e.Kind == InitialAdd {
		b.initialAdds++
	}
}

func (b *batch) runEvents() {
	for i := 0; i < len(b.events) && b.begin(i); i = b.started {
		if e := &b.events[i]; b.syncing || !e.Kind.onlyIfSyncing() {
			b.deliver(e)
		}
		if i >= exactProgress {
			b.runUpdates(b.events[:min(len(b.events), b.started|(progressStep-1))])
		}
	}
}

// runUpdates goes on through events for as long as they are plain updates, none
// of which begin would publish. With many handlers, most time is spent here.
func (b *batch) runUpdates(events []Event) {
	for b.started < len(events) {
		e := &events[b.started]
		if e.Kind != Update || b.subscription.ended.Load() {
			return
		}
		b.started++
		b.handler.OnUpdate(e.Old, e.Object)
	}
}

func (b *batch) runObjects() {
	handler, initial := b.handler, b.one.Kind == InitialAdd
	for i, obj := range b.objects {
		if !b.begin(i) {
			return
		}
		if initial {
			handler.OnAdd(obj, true)
			b.initialAdds++
		} else {
			handler.OnUpdate(obj, obj)
		}
	}
}

func (b *batch) runOne() {
	wanted := b.syncing || !b.one.Kind.onlyIfSyncing()
	if b.paused = wanted && b.pauseEnded != nil; b.paused {
		pause := time.NewTimer(pauseAfterPanic)
		select {
		case <-pause.C:
		case <-b.pauseEnded:
			pause.Stop()
		}
	}
	if !b.begin(0) || !wanted {
		return
	}
	if b.traceBacklog > 0 {
		defer trace.New("processorListener handler",
			trace.Field{Key: "handler", Value: b.traceName},
			trace.Field{Key: "pendingNotifications", Value: int64(b.traceBacklog)},
		).LogIfLong(100 * time.Millisecond)
	}
	b.deliver(&b.one)
}
