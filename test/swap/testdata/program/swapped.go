//go:build swapped

package main

import (
	"fmt"

	"k8s.io/client-go/tools/cache"
)

func init() {
	describe = func(informer cache.SharedInformer) string {
		status, err := cache.StatusOf(informer)
		return fmt.Sprint("reinform ", status.Synced, err)
	}
}
