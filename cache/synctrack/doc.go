// Package synctrack tells when a controller has worked through its informer's
// initial list, which is later than when the informer has delivered it.
//
//	handler ──Start──▶ tracker ◀──Finished── worker
//
// A tracker is synced once its source is, and no work that was started is
// unfinished. So a source must count as synced only after the last Start of its
// initial list. Trackers are safe for concurrent use, and start no goroutine.
package synctrack

const finishedTooOften = "synctrack: negative counter; this logic error means HasSynced may return incorrect value"
