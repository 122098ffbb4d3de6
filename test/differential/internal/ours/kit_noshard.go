// Code generated from ../upstream/kit_noshard.go by go generate. DO NOT EDIT.

//go:build !since_v38

package ours

import (
	"example.com/reinform/cache"

	"example.com/reinform/test/differential/internal/subject"
)

// Sharding came with v0.38.

func shardedSource(o subject.Options) cache.ListerWatcher                  { return o.Source }
func shardOption(*cache.SharedIndexInformerOptions, subject.ShardSelector) {}
func setShard(cache.SharedInformer, subject.ShardSelector) error           { return nil }
