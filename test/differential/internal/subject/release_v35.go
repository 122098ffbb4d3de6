//go:build before_v36

package subject

import "example.com/reinform/internal/fakeserver"

// Release is the minor version of the client-go under test.
const Release = 35

// ShardSelector stands in for a type that this release's apimachinery lacks.
type ShardSelector = fakeserver.ShardSelector

// HalfShard is nil, since this release has no sharding.
var HalfShard ShardSelector
