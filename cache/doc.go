// Package cache keeps local copies of collections on an API server, and tells
// handlers how they change. It has the API and the behaviour of client-go's
// package of this name.
//
// A [SharedIndexInformer] is what most programs need:
//
//	ListerWatcher ──▶ Reflector ──▶ transform ──▶ Indexer ──▶ log ──▶ handlers
//
// The store changes before handlers hear of it. Each handler gets every change,
// in order and one at a time, and a slow one delays no other. Objects are shared
// and must not be edited. No constructor starts a goroutine or a timer.
//
// Beyond client-go's API there are:
//
//   - [AddContextEventHandlerWithOptions], for a handler that ends with a context;
//   - Scope, Name and Coalesce in [HandlerOptions], and KeyFunc and Filter in
//     [SharedIndexInformerOptions];
//   - [Tune] and [SetDefaultTuning], to page lists, share memory and more, also in
//     informers that somebody else constructs;
//   - [StatusOf], [Statuses], [WaitForSync], [ReadyCheck] and [HandlerProfileName],
//     to see why an informer fails and who holds its handlers;
//   - [WaitForResourceVersion] and [ForceRelist].
//
// # Calls from callbacks
//
// No lock is held during a shared informer's callback, so a handler may call
// anything on its informer and store, at any point of shutdown. These would wait
// for themselves:
//
//   - from a handler: ShutDownEventHandler on its own registration, or on that of
//     a handler which waits for it, and a wait for its own registration to sync;
//   - from a transform, key, filter or index function: a wait for its informer;
//   - from an index function: a write to its store, AddIndexers, and adding a
//     handler. Reads are safe.
package cache
