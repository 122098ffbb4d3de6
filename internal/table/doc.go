// Package table is keyed, indexed storage whose readers and writer hardly wait
// for each other.
//
// Objects sit in slots. Indexes refer to them by slot number:
//
//	key ──map──▶ slot ──▶ keys    [page][page][page]   copy-on-write
//	              ▲   └─▶ objects [page][page][page]   copy-on-write
//	              │
//	value ─map─▶ bucket           [page][page]         copy-on-write, one set per index
//
// Invariants:
//
//   - A delete leaves a vacant slot for the next add. Once the table has a quarter
//     of its largest size it is built anew, so memory follows the number of objects.
//   - An index remembers which buckets hold each slot. It never asks an index
//     function about an object that is already stored, so editing one cannot
//     corrupt it.
//   - A page that a reader or a [Snapshot] can see outside the lock is never
//     written again.
//   - Nothing whose cost grows with the table happens under the readers' lock.
//     A long result is frozen under it and copied outside. Index functions run,
//     a new list is indexed, and the table is built anew under the writer's lock alone.
package table
