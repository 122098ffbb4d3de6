//go:build !before_v36

package cache_test

import "example.com/reinform/cache"

// expectStoreVersion checks that store has reached the server's resourceVersion.
func (r *rig) expectStoreVersion(store cache.Store) {
	r.Helper()
	if got := store.LastStoreSyncResourceVersion(); got != r.ResourceVersion() {
		r.Errorf("the store is at %s, the server at %s", got, r.ResourceVersion())
	}
}

func syncChannelOf(registration cache.ResourceEventHandlerRegistration) <-chan struct{} {
	return registration.HasSyncedChecker().Done()
}

func init() {
	kindsOfQueue["unlocking RealFIFO"] = func() cache.Queue {
		return cache.NewRealFIFOWithOptions(cache.RealFIFOOptions{KeyFunction: queuedNumberKey, AtomicEvents: true, UnlockWhileProcessing: true})
	}
}
