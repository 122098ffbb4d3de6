package cache

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/utils/trace"
)

// PopProcessFunc handles what [Queue.Pop] took from a queue. It runs on the
// goroutine that called Pop and, unless the queue says otherwise, under the
// queue's lock: it may ask the queue HasSynced and IsClosed, but not change it.
type PopProcessFunc func(obj any, isInInitialList bool) error

// ErrFIFOClosed is the result of popping from a queue that is closed and empty.
var ErrFIFOClosed = errors.New("DeltaFIFO: manipulating with closed queue")

// Queue carries changes from a [Reflector] to one consumer. Its methods are
// safe for concurrent use.
type Queue interface {
	ReflectorStore

	// Pop waits for an entry, removes it, and returns it with the result of
	// passing it to the function. A failed entry is not put back. If the queue
	// is closed and empty, the error is [ErrFIFOClosed]. Call it from one goroutine,
	// or the functions may run at the same time.
	Pop(PopProcessFunc) (any, error)

	// HasSynced reports whether the initial list has been processed. That is
	// the first Replace, or nothing if an Add, Update or Delete came before it.
	HasSynced() bool

	syncChecking

	// Close stops Pop from waiting. Entries can still be added and popped.
	Close()
}

// keptRoom is the number of entries below which a queue never gives memory back. One
// that fills and drains in turn would otherwise spend more on growing than on its work.
const keptRoom = 1024

// waitingRoom is the lock of a container, and where its consumers wait until it
// is filled or closed.
type waitingRoom struct {
	mu      sync.RWMutex // also guards the contents of the embedding type
	changed sync.Cond
	closed  atomic.Bool // written under mu
}

func (w *waitingRoom) init() { w.changed.L = &w.mu }

// Close wakes every waiting Pop. From then on Pop returns what is left, and
// then fails instead of waiting.
func (w *waitingRoom) Close() {
	w.mu.Lock()
	w.closed.Store(true)
	w.mu.Unlock()
	w.changed.Broadcast()
}

// IsClosed reports whether Close has been called.
func (w *waitingRoom) IsClosed() bool { return w.closed.Load() }

// await waits, with mu held, until size is positive. It returns false if the
// container is closed and empty.
func (w *waitingRoom) await(size func() int) bool {
	for size() == 0 {
		if w.IsClosed() {
			return false
		}
		w.changed.Wait()
	}
	return true
}

// queueBase is what the FIFOs share: a name, waiting, and the progress of the
// initial list. Its unexported methods need mu.
type queueBase struct {
	waitingRoom
	name string

	begun       bool // the initial list is known
	initialLeft int  // how many of its entries have not been processed
	synced      chan struct{}
	seenSynced  atomic.Bool // follows synced, and is cheaper to ask
}

func (q *queueBase) init(name string) {
	q.waitingRoom.init()
	q.name = name
	q.synced = make(chan struct{})
}

// HasSynced reports whether the entries of the first Replace have all been
// processed, or an Add, Update or Delete came first. It never waits.
func (q *queueBase) HasSynced() bool { return q.seenSynced.Load() || isClosed(q.synced) }

// begin declares the first n entries to be the initial list, unless there has
// been one.
func (q *queueBase) begin(n int) {
	if !q.begun {
		q.begun, q.initialLeft = true, n
	}
	q.processed(0)
}

// processed counts n entries of the initial list as done.
func (q *queueBase) processed(n int) {
	q.initialLeft = max(0, q.initialLeft-n)
	if q.begun && q.initialLeft == 0 && !q.HasSynced() {
		close(q.synced)
		q.seenSynced.Store(true)
	}
}

// Processing is traced if more than tracedQueueDepth entries wait behind it, and
// the trace is logged if it takes slowPop for each entry.
const (
	tracedQueueDepth = 10
	slowPop          = 100 * time.Millisecond
)

func popTraceFields(key string, depth int) []trace.Field {
	return []trace.Field{
		{Key: "ID", Value: key},
		{Key: "Depth", Value: depth},
		{Key: "Reason", Value: "slow event handlers blocking the queue"},
	}
}
