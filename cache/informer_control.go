package cache

import (
	"errors"
	"fmt"
)

// find returns the informer of this package that is behind any wrappers.
func find(informer SharedInformer) (own *sharedIndexInformer, err error) {
	if informer == nil {
		return nil, errors.New("the informer is nil")
	}
	foreign := func() error { return fmt.Errorf("%T is not a reinform informer, nor a wrapper of one", informer) }
	defer func() {
		// Fakes often leave GetController unimplemented.
		if r := recover(); r != nil {
			own, err = nil, fmt.Errorf("%w: its GetController panicked: %v", foreign(), r)
		}
	}()
	view, ok := informer.GetController().(informerView)
	if !ok {
		return nil, foreign()
	}
	return view.informer, nil
}

// ForceRelist makes an informer list again with a consistent read, and does not
// wait for it. A watch ends at once; a list or a backoff that is under way is
// finished first. Calls merge until the new list begins, and before Run they make
// the first list consistent. It fails once the informer has stopped.
func ForceRelist(informer SharedInformer) error {
	s, err := find(informer)
	if err != nil {
		return err
	}
	if s.IsStopped() {
		return fmt.Errorf("cannot relist %s: %w", s.name(), errInformerStopped)
	}
	s.monitor.ForceRelist()
	return nil
}

var errInformerStopped = errors.New("the informer has stopped")
