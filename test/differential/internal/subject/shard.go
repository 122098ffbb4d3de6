//go:build !before_v36

package subject

import "k8s.io/apimachinery/pkg/sharding"

// ShardSelector picks the objects of one shard.
type ShardSelector = sharding.Selector

// HalfShard holds about half of the objects.
var HalfShard = sharding.NewSelector(sharding.ShardRangeRequirement{Key: "object.metadata.uid", Start: "0x0000000000000000", End: "0x8000000000000000"})
