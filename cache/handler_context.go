package cache

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"example.com/reinform/internal/fanout"
)

// A HandlerRegistry is the part of an informer that takes handlers.
type HandlerRegistry interface {
	AddEventHandlerWithOptions(handler ResourceEventHandler, options HandlerOptions) (ResourceEventHandlerRegistration, error)
	RemoveEventHandler(handle ResourceEventHandlerRegistration) error
}

// AddContextEventHandlerWithOptions registers a handler until ctx ends. From
// then on the handler gets at most the callback already under way, and it and
// its backlog can be collected. No goroutine waits for a standard context. If
// ctx has ended already, nothing is registered and the error wraps its cause.
//
// The handler runs under the pprof labels of ctx, and its panics go to the
// logger of ctx unless options name one.
//
// Only the two methods of informer are called, so a wrapper that overrides them
// sees this handler as it sees any other. The hook on ctx is released when the
// registration is removed by hand or its informer stops, provided that the
// registration is one of this package's. Otherwise it lasts until ctx ends.
//
// If options have a Scope, and no informer of this package ends up applying it,
// the handler gets no callback, is removed again, and the call fails.
func AddContextEventHandlerWithOptions(ctx context.Context, informer HandlerRegistry, handler ResourceEventHandler, options HandlerOptions) (ResourceEventHandlerRegistration, error) {
	if ctx.Err() != nil {
		return nil, fmt.Errorf("handler was not added because its context has ended: %w", endOf(ctx))
	}
	if informer == nil || handler == nil {
		return nil, errors.New("handler was not added because it or the informer is nil")
	}
	if options.Logger == nil {
		options.Logger = ptr.To(klog.FromContext(ctx))
	}
	guard := &contextHandler{handler: handler, done: ctx.Done(), labels: fanout.Labels(ctx)}
	if options.Scope != (Scope{}) {
		// A wrapper that calls this function in its turn shares its caller's receipt.
		if options.Receipt == nil || options.Receipt.scope != options.Scope || !options.Receipt.unsigned() {
			options.Receipt = &scopeReceipt{scope: options.Scope}
		}
		guard.receipt = options.Receipt
	}
	handle, err := informer.AddEventHandlerWithOptions(guard, options)
	if err != nil {
		return nil, err
	}
	if guard.receipt.unsigned() {
		err := fmt.Errorf("handler was not added because %T does not apply its scope %v", informer, options.Scope)
		return nil, errors.Join(err, informer.RemoveEventHandler(handle))
	}
	unhook := context.AfterFunc(ctx, func() {
		if err := informer.RemoveEventHandler(handle); err != nil {
			utilruntime.HandleErrorWithLogger(options.logger(), err, "Unable to remove an event handler whose context has ended")
		}
	})
	if own, ok := handle.(*registration); ok {
		own.subscription.Bind(guard.done, func() { unhook() })
	}
	return handle, nil
}

// AddContextEventHandlerWithOptions is the function of that name, applied to s.
func (s *sharedIndexInformer) AddContextEventHandlerWithOptions(ctx context.Context, handler ResourceEventHandler, options HandlerOptions) (ResourceEventHandlerRegistration, error) {
	return AddContextEventHandlerWithOptions(ctx, s, handler, options)
}

// endOf returns an error that wraps both the error and the cause of an ended context.
func endOf(ctx context.Context) error {
	cause := context.Cause(ctx)
	if errors.Is(cause, ctx.Err()) {
		return cause
	}
	return fmt.Errorf("%w: %w", ctx.Err(), cause)
}

// A contextHandler stops callbacks the moment that a context ends. Its removal
// follows a little later, on another goroutine. It also lets none through while
// its scope has not been applied.
type contextHandler struct {
	handler ResourceEventHandler
	done    <-chan struct{}
	labels  context.Context
	receipt *scopeReceipt // nil without a scope
}

// enter reports whether a callback may go ahead.
func (h *contextHandler) enter() bool {
	if isClosed(h.done) || h.receipt.unsigned() {
		return false
	}
	pprof.SetGoroutineLabels(h.labels)
	return true
}

func (h *contextHandler) OnAdd(obj any, isInInitialList bool) {
	if h.enter() {
		h.handler.OnAdd(obj, isInInitialList)
	}
}

func (h *contextHandler) OnUpdate(oldObj, newObj any) {
	if h.enter() {
		h.handler.OnUpdate(oldObj, newObj)
	}
}

func (h *contextHandler) OnDelete(obj any) {
	if h.enter() {
		h.handler.OnDelete(obj)
	}
}
