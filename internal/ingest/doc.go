// Package ingest turns the objects that a reflector brings into what a store or
// a queue holds.
//
//	watch event ──▶ Pipeline ─────────────────────────────▶ store or queue
//	listed object ─▶ Pipeline ──▶ List ── when complete ──▶ store or queue
//
//	Pipeline: decoded? ──▶ transform ──▶ filter ──▶ key ──▶ share
//
// Invariants:
//
//   - An object passes through the pipeline once, as it arrives, so what a
//     transform drops is never held for long.
//   - Nobody sees a list before it is complete, with one exception: see
//     [List.Refresh].
//   - Nothing here starts a goroutine or, unless memory is shared, reads a stored
//     object beyond its metadata. All calls come from the reflector's goroutine.
package ingest
