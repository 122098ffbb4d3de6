//go:build !before_v37

package cache_test

import "example.com/reinform/cache"

var shutDown = cache.ShutDownEventHandler
