// Package ingest turns the objects that a reflector brings into what a store or
// a queue holds.
//
//	watch event ──▶ Pipeline ─────────────────────────────▶ store or queue
//	listed object ─▶ Pipeline ──▶ List ── when complete ──▶ store or queue
//
//	Pipeline: transform ──▶ filter ──▶ key
//
// Invariants:
//
//   - An object passes through the pipeline once, as it arrives, so what a
//     transform drops is never held for long.
//   - Nobody sees a list before it is complete, with one exception: see
//     [List.Refresh].
//   - Nothing here reads a stored object beyond its metadata, takes a lock or
//     starts a goroutine. All calls come from the reflector's goroutine.
package ingest
