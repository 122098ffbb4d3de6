// Package pager makes one complete list out of a server's pages.
//
//	first request ──▶ page ── no continue token ──▶ the list is complete
//	                  │  ▲
//	                  └──┘ a request with the page's continue token
//
// List joins the pages, and can start again with no limit if a continue token expires.
// EachListItem visits them while later ones are fetched, and never starts again.
//
// Invariants:
//
//   - A list ends when a reply has no continue token, and only then. Pages may be short or empty.
//   - A continue token that comes twice is an error.
//   - No request starts once the context has ended.
//   - Only the limit, the continue token and the resourceVersion of a request are changed.
package pager
