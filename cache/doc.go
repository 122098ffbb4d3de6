// Package cache keeps local copies of collections on an API server, and tells
// handlers how they change. It has the API and the behaviour of client-go's
// package of this name.
//
// A [SharedIndexInformer] is what most programs need:
//
//	source ──▶ Reflector ──▶ transform ──▶ Indexer ──▶ log ──▶ handlers
//
// The store changes before handlers hear of it. Each handler gets every change,
// in order and one at a time, and a slow one delays no other. Objects are shared
// and must not be edited. No constructor starts a goroutine or a timer.
//
// Beyond client-go's API there are:
//
//   - [AddContextEventHandlerWithOptions], for a handler that ends with a context;
//   - [PagePolicy] and [SetPagePolicy], to bound the replies to lists;
//   - [StatusOf], [WaitForSync], [ReadyCheck] and [HandlerProfileName], to see why
//     an informer fails and who holds its handlers;
//   - [WaitForResourceVersion] and [ForceRelist];
//   - Coalesce in [HandlerOptions], and KeyFunc and Filter in [SharedIndexInformerOptions].
//
// # Calls from callbacks
//
// A handler may call anything on its informer and store, at any point of
// shutdown. The exceptions wait by contract: ShutDownEventHandler on its own
// registration, and a wait for its own registration to sync. A transform, key,
// filter or index function must not wait for its informer. An index function may
// read its store but must not write to it, add an indexer or add a handler.
package cache
