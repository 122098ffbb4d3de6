//go:build !since_v38

package upstream

import (
	"k8s.io/apimachinery/pkg/sharding"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/differential/internal/subject"
)

// Sharding came with v0.38.

func shardedSource(o subject.Options) cache.ListerWatcher              { return o.Source }
func shardOption(*cache.SharedIndexInformerOptions, sharding.Selector) {}
func setShard(cache.SharedInformer, sharding.Selector) error           { return nil }
