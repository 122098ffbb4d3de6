package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"example.com/reinform/cache"
)

const transients = 100 // short-lived controllers alive at a time

// style is how a controller takes its events.
type style struct {
	Coalesce bool
	Resync   bool
	Slow     bool // pauses now and then, so that it has a backlog
	ByHand   bool // ends by RemoveEventHandler, not by its context
	Scoped   bool // follows one tenant
	Blocks   bool // is a tenant that stays in a callback until the round is over
}

const styles = 64

func nthStyle(n int) style {
	return style{Coalesce: n&1 != 0, Resync: n&2 != 0, Slow: n&4 != 0, ByHand: n&8 != 0, Scoped: n&16 != 0, Blocks: n&48 == 48}
}

type controller struct {
	name    string
	style   style
	subject *subject
	view    *view
	stop    func() error
}

// pool is the live controllers. The first few on each informer last the whole
// run. All have one parent context, which would hold any that was not released.
type pool struct {
	ctx      context.Context
	fail     func(error)
	subjects []*subject
	random   *rand.Rand

	live      []*controller
	starts    int
	callbacks atomic.Int64
	unblocked atomic.Pointer[chan struct{}] // closed between rounds
}

// block makes the tenants of that style stay in their next callback, until unblock.
func (p *pool) block() { p.unblocked.Store(new(make(chan struct{}))) }

func (p *pool) unblock() { close(*p.unblocked.Load()) }

func (p *pool) fill() error {
	for _, s := range p.subjects {
		for _, style := range []style{{}, {Coalesce: true, Slow: true}, {Resync: true}, {Scoped: true}, {Scoped: true, Blocks: true, Resync: true}} {
			if err := p.start(s, style); err != nil {
				return err
			}
		}
	}
	for range transients {
		if err := p.startAny(); err != nil {
			return err
		}
	}
	return nil
}

// replaceOne stops a short-lived controller and starts another.
func (p *pool) replaceOne() error {
	last := len(p.live) - 1
	i := last - p.random.IntN(transients)
	if err := p.live[i].stop(); err != nil {
		return fmt.Errorf("stop %s: %w", p.live[i].name, err)
	}
	p.live[i], p.live = p.live[last], p.live[:last]
	return p.startAny()
}

func (p *pool) startAny() error {
	return p.start(p.subjects[p.random.IntN(len(p.subjects))], nthStyle(p.random.IntN(styles)))
}

func (p *pool) start(s *subject, style style) error {
	p.starts++
	ctx, cancel := context.WithCancel(p.ctx)
	c := &controller{name: fmt.Sprintf("controller %d %+v on %q", p.starts, style, s.name), style: style, subject: s}
	calls := 0
	c.view = &view{
		ctx:    ctx,
		known:  versions{},
		report: func(err error) { p.fail(fmt.Errorf("%s: %w", c.name, err)) },
		before: func() {
			p.callbacks.Add(1)
			if calls++; style.Slow && calls%100 == 0 {
				time.Sleep(50 * time.Millisecond)
			}
			if style.Blocks {
				select {
				case <-*p.unblocked.Load():
				case <-ctx.Done():
				}
			}
		},
	}
	options := cache.HandlerOptions{Coalesce: style.Coalesce}
	if style.Scoped {
		c.view.tenant = tenantName(p.random.IntN(tenants))
		options.Scope = cache.Scope{Index: tenantLabel, Value: c.view.tenant}
	}
	if !style.Resync {
		options.ResyncPeriod = new(time.Duration(0))
	}
	registration, err := s.informer.AddContextEventHandlerWithOptions(ctx, c.view, options)
	c.stop = func() error {
		defer cancel()
		if style.ByHand {
			return s.informer.RemoveEventHandler(registration)
		}
		return nil
	}
	if err != nil {
		return fmt.Errorf("start %s: %w", c.name, err)
	}
	p.live = append(p.live, c)
	return nil
}
