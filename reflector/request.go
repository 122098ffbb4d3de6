package reflector

import (
	"context"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// unwindLimit is how long a cancelled request may take to return before it is abandoned.
const unwindLimit = time.Second

// A request is one call into the source. It runs on a goroutine of its own, so
// that a source which ignores its context cannot hold the reflector.
type request[T any] struct {
	call func(context.Context) (T, error)
	// discard, if set, releases a value that the reflector will not use.
	discard func(T)

	// Besides the session's context, these end the wait. Either may be nil.
	relist  <-chan struct{}
	timeout <-chan time.Time

	outcome chan outcome[T]
	settled atomic.Bool // by the call's return or by its abandonment, whichever is first
}

type outcome[T any] struct {
	value T
	err   error
	panic any
	stack []byte
}

// do makes the call and waits for it. It passes on a panic.
func (q *request[T]) do(s *session) (value T, err error) {
	if s.ctx.Err() != nil {
		return value, errStopped
	}
	q.outcome = make(chan outcome[T], 1)
	go q.run(s.requestCtx)
	select {
	case o := <-q.outcome:
		if o.panic != nil {
			s.logger.V(1).Info("The source panicked", s.fields("stacktrace", string(o.stack))...)
			panic(o.panic)
		}
		if s.ctx.Err() != nil {
			o.err = errStopped
		}
		if o.err != nil {
			q.release(o.value)
			return value, o.err
		}
		return o.value, nil
	case <-s.ctx.Done():
		q.giveUp(s)
		return value, errStopped
	case <-q.relist:
		err = s.relistAsked()
	case <-q.timeout:
		err = errSilent
	}
	s.abortRequests()
	q.giveUp(s)
	s.renewRequests()
	return value, err
}

func (q *request[T]) run(ctx context.Context) {
	o := outcome[T]{err: errSourceExited}
	defer func() {
		if o.panic = recover(); o.panic != nil {
			o.stack = debug.Stack()
		}
		if q.settled.CompareAndSwap(false, true) {
			q.outcome <- o
		} else {
			q.release(o.value)
		}
	}()
	o.value, o.err = q.call(ctx)
}

// giveUp waits a moment for a cancelled call to return.
func (q *request[T]) giveUp(s *session) {
	limit := time.NewTimer(unwindLimit)
	defer limit.Stop()
	select {
	case o := <-q.outcome:
		q.release(o.value)
	case <-limit.C:
		if q.settled.CompareAndSwap(false, true) {
			s.logger.V(2).Info("Abandoning a request that ignores its context", s.fields()...)
		} else {
			q.release((<-q.outcome).value)
		}
	}
}

func (q *request[T]) release(value T) {
	if q.discard != nil {
		q.discard(value)
	}
}
