// Package ops compares the stores, queues, caches, listers, helpers and pager
// with client-go's, one operation at a time.
//
// Each property test draws a history of calls and makes every call on both
// implementations. It then compares the results, the panics, and what the call
// caused: callbacks, metrics, traces and log lines. Only the order of what
// client-go takes from a map is ignored. A failure shrinks to a short transcript.
//
// Each TestDiffers test shows one deliberate difference on both sides.
//
//	go test ./differential/ops                                     # a seeded batch
//	go test ./differential/ops -rapid.checks 20000 -rapid.seed 0   # longer, on fresh seeds
package ops
