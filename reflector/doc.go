// Package reflector keeps a [Sink] current with a ListerWatcher: it lists or streams the
// collection, watches it from there, and starts over when it must. Most programs use it through
// package cache, which adapts stores to Sink.
//
//	Run ──▶ streaming list ── refused or given up ──▶ list, in pages
//	 ▲            │ complete                              │ complete
//	 │            ▼                                       │
//	 │          watch ◀───────────────────────────────────┘
//	 │           │ │ ▲
//	 │           │ └─┘ closed, or worth another try
//	 └─ backoff ◀┘ needs a relist, as does a list that failed
//
// Invariants:
//
//   - The sink gets a list only when it is complete.
//   - Each event is applied before the next is taken.
//   - Every watcher that the ListerWatcher returns is stopped, exactly once.
//   - No request starts, and no wait goes on, after the context has ended. A
//     request under way gets a second to return and is then abandoned.
//   - No path retries without limit unless it backs off, and none relists a
//     refused resourceVersion for ever.
//
// Every choice of the next request is in plan.go, which does no I/O and reads no clock. The loops
// in list.go, stream.go and watch.go make a request, tell the plan how it ended, and do as it says.
package reflector
