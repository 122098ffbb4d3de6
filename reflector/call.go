package reflector

import (
	"context"
	"runtime/debug"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/internal/decode"
)

// unwindLimit is how long a cancelled request may take to return before it is abandoned.
const unwindLimit = time.Second

// A reply is how one call of the ListerWatcher ended.
type reply[T any] struct {
	value T
	err   error
	panic any
	stack []byte
}

// discard stops a watcher that the reflector will not use.
func (r reply[T]) discard() {
	if w, ok := any(r.value).(watch.Interface); ok && !isNilPointer(w) {
		w.Stop()
	}
}

// call makes one request and waits for it, or for the run's context, relist or timeout. The last
// two may be nil. The request has a goroutine of its own, so that a ListerWatcher which ignores its
// context cannot hold the reflector. Its panic is passed on.
func call[T any](
	s *run, request func(context.Context, metav1.ListOptions) (T, error), options metav1.ListOptions,
	relist <-chan struct{}, timeout <-chan time.Time,
) (none T, err error) {
	if s.ctx.Err() != nil {
		return none, errStopped
	}
	ctx, replies, abandoned := s.requestContext(options), make(chan reply[T]), make(chan struct{})
	go func() {
		r := reply[T]{err: errSourceExited}
		defer func() {
			if r.panic = recover(); r.panic != nil {
				r.stack = debug.Stack()
			}
			select {
			case replies <- r:
			case <-abandoned:
				r.discard()
			}
		}()
		r.value, r.err = request(ctx, options)
	}()
	select {
	case r := <-replies:
		if r.panic != nil {
			s.logger.V(1).Info("The source panicked", s.fields("stacktrace", string(r.stack))...)
			panic(r.panic)
		}
		if s.ctx.Err() != nil {
			r.err = errStopped
		}
		if r.err != nil {
			r.discard()
			return none, r.err
		}
		return r.value, nil
	case <-s.ctx.Done():
		err = errStopped
	case <-relist:
		err = s.relistAsked()
	case <-timeout:
		err = errSilent
	}
	s.cancelCalls()
	s.renewCallContext()
	select {
	case r := <-replies:
		r.discard()
	case <-time.After(unwindLimit):
		close(abandoned)
		s.logger.V(2).Info("Abandoning a request that ignores its context", s.fields()...)
	}
	return none, err
}

func (s *run) requestContext(options metav1.ListOptions) context.Context {
	ctx := decode.WithReflector(s.callCtx)
	if s.options.RequestContext != nil {
		return s.options.RequestContext(ctx, options)
	}
	return ctx
}
