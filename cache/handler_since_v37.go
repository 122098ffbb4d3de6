//go:build !before_v37

package cache

import "errors"

// ShutDownEventHandler removes a handler and waits for its callback under way,
// if there is one. So a handler must not call it on its own registration.
func ShutDownEventHandler(informer SharedInformer, handle ResourceEventHandlerRegistration) error {
	err := informer.RemoveEventHandler(handle)
	if err != nil {
		return err
	}
	waitable, ok := handle.(interface{ ShutdownChan() <-chan struct{} })
	if !ok {
		return errors.New("handle does not support ShutdownChan()")
	}
	<-waitable.ShutdownChan()
	return nil
}

// ShutdownChan returns a channel that is closed once the handler will never run again.
func (r *registration) ShutdownChan() <-chan struct{} { return r.subscription.Finished() }
