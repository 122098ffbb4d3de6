//go:build !reinform_upstream_interfaces

package cache_test

import "example.com/reinform/cache"

var _ takesContextHandlers = cache.SharedIndexInformer(nil)
