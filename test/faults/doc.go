// Package faults shows that the differential harness catches faults, by planting some in a build of
// the library. The checkout is never changed.
package faults
