//go:build !since_v38

package upstream

import (
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/differential/internal/subject"
)

// Sharding came with v0.38.

func shardedSource(o subject.Options) cache.ListerWatcher                  { return o.Source }
func shardOption(*cache.SharedIndexInformerOptions, subject.ShardSelector) {}
func setShard(cache.SharedInformer, subject.ShardSelector) error           { return nil }
