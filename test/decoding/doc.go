// Package decoding tests the decoder where its own tests do not reach: on every built-in kind, and
// in a swapped module against real servers.
package decoding
