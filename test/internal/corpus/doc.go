// Package corpus generates realistic objects from a seed, for benchmarks and tests.
//
//	Cluster     pods of workloads with skewed sizes, many of them singletons
//	Workflows   runs of a set of workflow templates, about 20 KB of JSON each
//	Unrelated   pods that have no value in common: the worst case for sharing
//
// Invariants:
//
//   - An object depends only on its set's parameters, its index and its version, so
//     objects can be made in any order and from several goroutines.
//   - Version 0 is what a list returns. Each later version is one realistic update.
//   - ResourceVersions rise by index and then by version: version*Len + index + 1.
//   - No map, slice or pointer belongs to two results, but strings may. Measure memory
//     on objects that were encoded and decoded again.
package corpus
