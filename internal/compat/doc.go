// Package compat holds all that differs between client-go releases, or by
// feature gate, except a release's own API.
//
//	build tag ──▶ sinceV36…sinceV38 ───▶ a constant for each behaviour ──▶ cache, reflector, pager
//	feature gate ──────────────────────▶ a function for each question ───┘
//
// Tags are cumulative. With none the tree is v0.37. An older release has the
// before_ tag of every later one up to v0.37, and a newer one the since_ tag of
// every earlier one down to v0.38. So a new release adds a pair of files here,
// and changes no existing line.
package compat
