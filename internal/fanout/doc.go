// Package fanout delivers one ordered history to many handlers.
//
// Each event is appended once to a log of segments. A subscription is a cursor
// into the log, and the only thing that keeps a segment alive:
//
//	          slow               quick
//	           ▼                   ▼
//	freed ◀ [segment]──▶[segment]──▶[tail] ◀── Append
//
//	idle ──event──▶ ready ──worker──▶ in a turn ──┐
//	 ▲                ▲─────── more to do ────────┤
//	 └──────────────────────── caught up ─────────┘
//
// Invariants:
//
//   - A subscription is idle, ready or in a turn. Only a turn has a goroutine,
//     so one handler's callbacks never overlap and come in the log's order.
//   - While any subscription is ready, some worker is on its way to the lock and
//     outside any callback. A blocked handler therefore delays no other.
//   - No callback, and no hook, runs under the lock.
//   - An idle subscription is at the end of the tail, which is emptied when all
//     are. An ended one holds no part of the log, and a turn at most its own batch.
//   - A coalescing subscription has a queue by key in place of a cursor.
package fanout
