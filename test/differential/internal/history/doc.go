// Package history generates histories of a server and its client, and replays them on fake time.
//
// A replay yields a transcript of all that a user can see. Two implementations behave alike on a
// history if their transcripts are equal. Three rules make a transcript depend on the history alone:
//
//   - The server answers nothing by itself. A request waits until a step answers it, an event until
//     the step that caused it ends, and every step runs until all goroutines are idle.
//   - Time moves by amounts that do not depend on jitter. A backoff is waited out to beyond its upper
//     bound, and the transcript says only whether it lay within its bounds (backoff.go).
//   - Callbacks that upstream delivers in map order are sorted, and no others (order.go).
//
// A step that would lead into a deliberate difference is left out or softened (avoid.go).
package history
