package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/reinform/test/internal/embedded"
)

const (
	roundLength     = 5 * time.Second
	startsPerSecond = 200
	writesPerSecond = 40
	// patience outlasts two backoffs at their longest.
	patience = 3 * time.Minute
)

// soak is one run. It goes in rounds of load and faults, and compares everything
// with the server after each, before a later relist can repair a lost event.
type soak struct {
	server   *embedded.Server
	subjects []*subject
	writer   *writer
	pool     *pool
	faults   *faults
}

func soakAgainst(ctx context.Context, server *embedded.Server, o options) error {
	var informers sync.WaitGroup
	defer informers.Wait()
	// A handler that sees something impossible ends the run, with that as the cause.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	random := func(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(o.seed, stream)) }
	s := &soak{server: server, writer: &writer{server: server, random: random(1)}}
	if err := s.writer.load(ctx); err != nil {
		return err
	}
	for _, m := range modes {
		subject, err := newSubject(server.Config(), m)
		if err != nil {
			return err
		}
		informers.Go(func() { subject.informer.RunWithContext(ctx) })
		s.subjects = append(s.subjects, subject)
	}
	s.pool = &pool{ctx: ctx, fail: fail, subjects: s.subjects, random: random(2)}
	s.faults = &faults{server: server, subjects: s.subjects, restartEvery: o.restartEvery, random: random(3)}

	err := s.run(ctx, o.duration)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (s *soak) run(ctx context.Context, duration time.Duration) error {
	s.pool.block()
	if err := s.pool.fill(); err != nil {
		return err
	}
	var early, late level
	began, rounds := time.Now(), 0
	for ; rounds < 2 || time.Since(began)+roundLength/2 < duration; rounds++ {
		if err := s.round(ctx, rounds); err != nil {
			return fmt.Errorf("round %d: %w", rounds+1, err)
		}
		objects, err := s.verify(ctx)
		if err != nil {
			return fmt.Errorf("after round %d: %w", rounds+1, err)
		}
		if late = measureLevel(); rounds == 0 {
			early = late
		}
		s.pool.block()
		fmt.Printf("%6s  %7d starts  %d objects agree  %v\n", time.Since(began).Round(time.Second), s.pool.starts, objects, late)
	}

	fmt.Printf("\n%d rounds in %v: %d controller starts, %d callbacks, %d writes (%d more failed)\n",
		rounds, time.Since(began).Round(time.Second), s.pool.starts, s.pool.callbacks.Load(), s.writer.writes, s.writer.failures)
	fmt.Println(s.faults)
	errs := []error{late.grownSince(early)}
	for _, subject := range s.subjects {
		fmt.Println(subject)
		errs = append(errs, subject.checkRequests())
	}
	fmt.Printf("after the first round: %v\nafter the last round:  %v\n", early, late)
	return errors.Join(errs...)
}

// round keeps up the load until the round's faults are over and every informer
// has recovered from them.
func (s *soak) round(ctx context.Context, number int) error {
	group, ctx := errgroup.WithContext(ctx)
	over := make(chan struct{})
	group.Go(func() error { return pace(over, startsPerSecond, s.pool.replaceOne) })
	group.Go(func() error { return pace(over, writesPerSecond, func() error { return s.writer.write(ctx) }) })
	group.Go(func() error {
		defer close(over)
		if err := s.faults.strike(ctx, number); err != nil {
			return err
		}
		return s.awaitRecovery(ctx)
	})
	return group.Wait()
}

// pace calls step perSecond times a second until over closes. It makes up for
// lost time, but for no more than a second of it.
func pace(over <-chan struct{}, perSecond int, step func() error) error {
	interval := time.Second / time.Duration(perSecond)
	for next := time.Now(); ; next = next.Add(interval) {
		if oldest := time.Now().Add(-time.Second); next.Before(oldest) {
			next = oldest
		}
		select {
		case <-over:
			return nil
		case <-time.After(time.Until(next)):
		}
		if err := step(); err != nil {
			return err
		}
	}
}
