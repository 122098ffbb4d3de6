//go:build since_v38

package upstream

import (
	"k8s.io/apimachinery/pkg/sharding"
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/differential/internal/subject"
)

func shardedSource(o subject.Options) cache.ListerWatcher {
	return cache.NewShardedListWatch(o.Source, o.Shard)
}

func shardOption(options *cache.SharedIndexInformerOptions, shard sharding.Selector) {
	options.ShardSelector = shard
}

func setShard(informer cache.SharedInformer, shard sharding.Selector) error {
	return informer.SetShardSelector(shard)
}
