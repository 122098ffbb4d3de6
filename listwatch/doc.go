// Package listwatch says where a cache's objects come from: a source that can
// list a collection and then watch it for changes.
//
// Each interface has a form with a context and an older one without. A source
// needs only the older one, and the To functions find the better one if it is
// there. Nothing in this package retries, pages or caches.
package listwatch
