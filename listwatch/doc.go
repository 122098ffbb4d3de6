// Package listwatch says where a cache's objects come from: a ListerWatcher, which can list a
// collection and then watch it for changes.
//
//	REST client ── FromClient ──▶ ListWatch ─┐
//	your functions ─────────────▶ ListWatch ─┼─ ToListerWatcherWithContext ──▶ reflector
//	your own type ───────────────────────────┘
//
// Each interface has a form with a context and an older one without. A type needs only the older
// one, and the To functions find the better one if it is there.
//
// Nothing in this package retries, pages or caches: one call is one request.
package listwatch
