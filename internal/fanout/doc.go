// Package fanout delivers an informer's events to its handlers.
//
// An event is appended once to a linked log, however many handlers will get it.
// A subscription's backlog is a cursor into that log, and only cursors keep
// entries alive. A coalescing subscription has a queue by key instead. Each
// scope that has a subscription is a topic with logs of its own.
//
//	            slow                 quick
//	             ▼                     ▼
//	garbage ─▶ [entry] ─▶ [entry] ─▶ [entry] ─▶ [tail] ◀── Append
//
// Workers take turns at the subscriptions that have a backlog:
//
//	idle ──event──▶ ready ──worker──▶ in a turn ──┐
//	 ▲                ▲─────── more to do ────────┤
//	 └──────────────────────── caught up ─────────┘
//
// Invariants:
//
//   - A subscription is idle, ready or in a turn, until it ends. Only a turn has
//     a goroutine, so one handler's callbacks never overlap and come in order.
//   - While any subscription is ready, some worker is on its way to the lock and
//     outside any callback. A blocked handler therefore delays no other.
//   - No callback, and no hook, runs under the lock.
//   - A backlog holds no event that its handler will not get. An ended
//     subscription holds only the batch of a turn that is still under way.
package fanout
