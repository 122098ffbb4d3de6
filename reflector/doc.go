// Package reflector keeps a sink current with a source: it lists or streams the
// collection, watches it from there, and starts over when it must.
//
// Most programs use it through package cache, which adapts stores to [Sink].
//
// Invariants:
//
//   - The sink gets a list only when it is complete.
//   - Every watcher that the source returns is stopped, exactly once.
//   - No request starts, and no wait goes on, after the context has ended. A
//     request under way gets a second to return and is then abandoned.
//   - No path retries without limit unless it backs off.
//   - Each event is applied before the next is taken.
//
// What to ask for next is decided in plan.go, with no I/O and no clock.
package reflector
