package cache

import (
	"container/list"
	"fmt"
	"sync/atomic"
	"time"

	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/fanout"
)

// A registration is one handler on a shared informer. It does not hold the
// handler itself, which can be collected once the subscription has ended.
type registration struct {
	informer          *sharedIndexInformer
	subscription      *fanout.Subscription
	name              string
	scope             Scope
	site              registrationSite
	hasContext        bool
	syncsWithInformer atomic.Bool // see compat.RemovedHandlersNeverSync

	// informer.mu guards these.
	element *list.Element
	resync  resyncSchedule
}

func (r *registration) HasSynced() bool {
	return r.subscription.HasSynced() || r.syncsWithInformer.Load() && r.informer.HasSynced()
}

func (s *sharedIndexInformer) AddEventHandler(handler ResourceEventHandler) (ResourceEventHandlerRegistration, error) {
	return s.register(handler, HandlerOptions{})
}

func (s *sharedIndexInformer) AddEventHandlerWithResyncPeriod(handler ResourceEventHandler, resyncPeriod time.Duration) (ResourceEventHandlerRegistration, error) {
	return s.register(handler, HandlerOptions{ResyncPeriod: &resyncPeriod})
}

func (s *sharedIndexInformer) AddEventHandlerWithOptions(handler ResourceEventHandler, options HandlerOptions) (ResourceEventHandlerRegistration, error) {
	return s.register(handler, options)
}

func (s *sharedIndexInformer) register(handler ResourceEventHandler, options HandlerOptions) (ResourceEventHandlerRegistration, error) {
	scope, err := s.resolve(options.Scope)
	if err != nil {
		return nil, err
	}
	config := fanout.Config{Handler: handler, Scope: scope, Coalesce: options.Coalesce, Logger: options.logger(), Untraced: !compat.TracesSlowHandlers}
	// A wrapper may have replaced either the options or the handler.
	options.Receipt.sign(options.Scope)
	if guard, ok := handler.(*contextHandler); ok {
		guard.receipt.sign(options.Scope)
		handler, config.Muted = guard.handler, guard.done
	}
	r := &registration{informer: s, name: options.Name, scope: options.Scope, hasContext: config.Muted != nil}
	if r.name == "" {
		r.name = sharedNameForHandler(handler)
	}
	config.Name, config.OnEnd = r.name, r.forget
	r.site.record()
	if !s.subscribe(r, config, options.ResyncPeriod) {
		r.site.withdraw()
		return nil, fmt.Errorf("handler %v was not added to shared informer because it has stopped already", handler)
	}
	return r, nil
}

func (s *sharedIndexInformer) subscribe(r *registration, config fanout.Config, resyncPeriod *time.Duration) bool {
	s.subscribing.Lock()
	defer s.subscribing.Unlock()
	w := s.store.lock()
	defer w.unlock()
	s.reindexRefreshed(&w, config.Scope)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.IsStopped() {
		return false
	}
	r.resync = s.scheduleResyncs(config.Logger, resyncPeriod)
	var existing fanout.Snapshot
	if s.started {
		existing = w.objectsIn(config.Scope)
	} else {
		withdrawWhenCollected(r)
	}
	r.element = s.registrations.PushBack(r)
	r.subscription = s.hub.Subscribe(config, existing)
	return true
}

// forget runs when the subscription ends, for whatever reason.
func (r *registration) forget() {
	r.informer.mu.Lock()
	r.informer.registrations.Remove(r.element)
	r.informer.mu.Unlock()
	r.site.withdraw()
}

func (s *sharedIndexInformer) RemoveEventHandler(handle ResourceEventHandlerRegistration) error {
	r, ok := handle.(*registration)
	if !ok {
		return fmt.Errorf("invalid key type %t", handle)
	}
	if r != nil && r.informer == s {
		if !compat.RemovedHandlersNeverSync && !r.hasContext && !s.HasSynced() {
			r.syncsWithInformer.Store(true)
		}
		r.subscription.Cancel()
	}
	return nil
}

// eachRegistration needs s.mu.
func (s *sharedIndexInformer) eachRegistration(yield func(*registration) bool) {
	for e := s.registrations.Front(); e != nil; e = e.Next() {
		if !yield(e.Value.(*registration)) {
			return
		}
	}
}
