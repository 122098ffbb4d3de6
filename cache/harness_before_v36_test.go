//go:build before_v36

package cache_test

import "example.com/reinform/cache"

// client-go v0.35 has neither store versions nor checkers.

func (*rig) expectStoreVersion(cache.Store) {}

func syncChannelOf(cache.ResourceEventHandlerRegistration) <-chan struct{} { return nil }
