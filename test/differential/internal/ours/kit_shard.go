// Code generated from ../upstream/kit_shard.go by go generate. DO NOT EDIT.

//go:build since_v38

package ours

import (
	"example.com/reinform/cache"
	"k8s.io/apimachinery/pkg/sharding"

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
