// Package table is keyed, indexed storage with cheap snapshots.
//
// Objects sit in dense slots. Everything else refers to them by slot number:
//
//	key ──hash──▶ slot ──▶ keys    [page][page][page]   copy-on-write
//	               ▲   └─▶ objects [page][page][page]   copy-on-write
//	               │
//	value ─hash─▶ bucket {slot, slot, …}                one set per index
//
// Invariants:
//
//   - Slots 0 to Len-1 are all in use. A delete moves the last object into the
//     hole, so memory follows the number of objects.
//   - An index remembers which buckets hold each slot. It never asks an index
//     function about an object that is already stored, so editing one cannot
//     corrupt it.
//   - A page that a [Snapshot] can see is never written again.
//   - A write runs index functions under the writer's lock alone. Readers
//     wait only while a prepared change is applied.
package table
