//go:build before_v37

package cache_test

import "example.com/reinform/cache"

// shutDown cannot wait: ShutDownEventHandler came with client-go v0.37.
var shutDown = cache.SharedInformer.RemoveEventHandler
