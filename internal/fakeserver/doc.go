// Package fakeserver is an in-process API server for ConfigMaps. It is for tests, and is no part
// of a composed module.
//
// A [Server] has List, Watch, ListWithContext and WatchWithContext, so it is a ListerWatcher for
// both implementations of tools/cache, and imports neither. It uses no socket and waits only on
// channels and timers, so it runs under testing/synctest. Every object it hands out is a new copy.
//
// Lists are answered as kube-apiserver answers them:
//
//	resourceVersion   limit   reply
//	"0"               any     everything; a page only with Config.NoWatchCache
//	""                set     a page at the newest version
//	N                 none    everything at the newest version; 504 if N is in the future
//	N                 set     a page at exactly N; 410 if N is compacted
//	N, Exact          any     as above
//	N, NotOlderThan   set     a page at the newest version
//	continue token    any     the next page at the first page's version; 410, with an inconsistent
//	                          token, if that is compacted; 400 with a version, 422 with a match
//
// A watch from "" or "0" starts with an ADDED event for each object. A watch from a compacted version
// opens and then sends a 410 as an ERROR event. A streaming list ignores the limit and ends its
// initial events with an annotated bookmark; with Config.NoStreaming it gets 422.
//
// Faults come from [Server.Intercept] and [Server.FailNext], which delay or fail requests, and from
// the methods of [Watch], which pause, cut and corrupt one watch.
package fakeserver
