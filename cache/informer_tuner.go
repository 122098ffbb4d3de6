package cache

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"

	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/decode"
	"example.com/reinform/internal/ingest"
	"example.com/reinform/internal/share"
	"example.com/reinform/reflector"
)

// A tuner gathers one informer's Tuning from construction until Run, and then
// carries it out. The zero value is that of an informer with nothing tuned.
type tuner struct {
	mu sync.Mutex // orders changes, and is taken before the informer's
	// changes is not nil if the environment goes by kind and the informer does not
	// know its own. They are applied again once it does.
	changes []func(*Tuning)
	state   atomic.Pointer[tunerState] // nil while nothing is tuned
}

// A tunerState is never edited once a tuner holds it.
type tunerState struct {
	Tuning
	kindErr error // why the environment's kinds could not be matched
	// These are made by start.
	tolerance *decode.Tolerance
	sharer    *share.Sharer
}

var nothingTuned tunerState

func (t *tuner) current() *tunerState {
	if state := t.state.Load(); state != nil {
		return state
	}
	return &nothingTuned
}

func (t *tuner) init(example runtime.Object, kind informerKind, own PagePolicy) {
	choose := defaultTuning()
	atConstruction := func(tuning *Tuning) {
		if choose != nil {
			choose(example, tuning)
			*tuning = tuning.clone()
			if err := tuning.dropInvalid(); err != nil {
				klog.Background().Error(err, "Ignoring a part of the default tuning", "type", reflector.Describe(example))
			}
		}
		if own != (PagePolicy{}) {
			tuning.PagePolicy = own
		}
	}
	tuning, byKind := tuningFromEnvironment(kind)
	if byKind && kind == (informerKind{}) {
		t.changes = append(t.changes, atConstruction)
	}
	if atConstruction(&tuning); !reflect.ValueOf(tuning).IsZero() {
		t.state.Store(&tunerState{Tuning: tuning})
	}
}

// change keeps the result only if beforeStart runs the function that it is given.
func (t *tuner) change(change func(*Tuning), beforeStart func(func()) error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	tuning := t.current().clone()
	change(&tuning)
	tuning = tuning.clone()
	if err := errors.Join(tuning.PagePolicy.Validate(), tuning.dropInvalid()); err != nil {
		return err
	}
	return beforeStart(func() {
		t.state.Store(&tunerState{Tuning: tuning})
		if t.changes != nil {
			t.changes = append(t.changes, change)
		}
	})
}

// start settles the tuning, and applies it to the store and to the options of the
// reflector. It may ask lw for its kind, so no lock of the informer's may be held.
func (t *tuner) start(ctx context.Context, lw ListerWatcher, example runtime.Object, store *cache, options *reflector.Options) *tunerState {
	t.mu.Lock()
	changes := t.changes
	t.changes = nil
	t.mu.Unlock()
	if changes == nil && t.state.Load() == nil {
		return &nothingTuned
	}
	state := &tunerState{Tuning: t.current().Tuning}
	if changes != nil {
		state.retune(ctx, lw, changes)
	}
	if state.SkipUndecodable {
		state.tolerance = decode.NewTolerance(example)
		options.RequestContext = func(ctx context.Context, _ metav1.ListOptions) context.Context {
			return decode.WithTolerance(ctx, state.tolerance)
		}
	}
	if state.ShareMemory {
		state.sharer = share.New()
	}
	options.PagePolicy, options.Backoff, options.ResumeWatches = state.PagePolicy, state.Backoff, state.ResumeWatches
	store.indexLabels(state.IndexLabels)
	t.state.Store(state)
	return state
}

func (s *tunerState) retune(ctx context.Context, lw ListerWatcher, changes []func(*Tuning)) {
	kind, err := discoverKind(ctx, lw)
	if err != nil {
		if s.kindErr = err; ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Unable to learn an informer's kind, so the REINFORM_ variables that name kinds do not reach it")
		}
		return
	}
	s.Tuning, _ = tuningFromEnvironment(kind)
	for _, change := range changes {
		change(&s.Tuning)
	}
	s.Tuning = s.clone()
	_ = s.dropInvalid() // it was reported when the change was first made
}

// extend adds the tuned steps to a pipeline whose objects end up in cached.
func (s *tunerState) extend(pipeline *ingest.Pipeline, cached ingest.Cache) *ingest.Pipeline {
	pipeline.Cache, pipeline.Sharer = cached, s.sharer
	if s.tolerance != nil {
		pipeline.Undecodable = s.undecodable
	}
	return pipeline
}

// undecodable returns why obj could not be decoded, if it only stands in for such an object.
func (s *tunerState) undecodable(obj any) error {
	object, _ := obj.(runtime.Object)
	if err := s.tolerance.Take(object); err != nil {
		return reflector.Skip(fmt.Errorf("the object does not fit its Go type: %w", err))
	}
	return nil
}

// cacheShrank lets sharing give back memory, once the cache has this many objects.
func (s *tunerState) cacheShrank(objects int) {
	if s.sharer != nil {
		s.sharer.Shrink(objects)
	}
}

// decoderOn reports whether rest is patched, and the variable has not turned that off.
func decoderOn() bool { return compat.FastDecoder && decode.Enabled() }

// notes says what was asked for and does not happen. heard says that the server has answered.
func (s *tunerState) notes(decoderOn, heard bool) (notes []string) {
	if s.kindErr != nil {
		notes = append(notes, "the variables that name kinds have no effect, because the kind is unknown: "+s.kindErr.Error())
	}
	switch {
	case !s.SkipUndecodable || s.tolerance.Used():
	case !decoderOn:
		notes = append(notes, "SkipUndecodable has no effect, because reinform's decoder is not in use")
	case heard:
		notes = append(notes, "SkipUndecodable has no effect, because no request has gone through reinform's decoder with the informer's context")
	}
	return notes
}
