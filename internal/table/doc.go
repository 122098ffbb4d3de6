// Package table is keyed, indexed storage whose readers and writer hardly wait
// for each other.
//
// Objects sit in dense slots. Indexes refer to them by slot number:
//
//	key ──map──▶ slot ──▶ keys    [page][page][page]   copy-on-write
//	              ▲   └─▶ objects [page][page][page]   copy-on-write
//	              │
//	value ─map─▶ bucket           [page][page]         copy-on-write, one set per index
//
// Invariants:
//
//   - Slots 0 to Len-1 are all in use. A delete moves the last object into the
//     hole, so memory follows the number of objects.
//   - An index remembers which buckets hold each slot. It never asks an index
//     function about an object that is already stored, so editing one cannot
//     corrupt it.
//   - A page that a reader or a [Snapshot] can see outside the lock is never
//     written again.
//   - Nothing whose cost grows with the table happens under the readers' lock.
//     A long result is frozen under it and copied outside. Index functions run,
//     a new list is indexed, and a map shrinks under the writer's lock alone.
package table
