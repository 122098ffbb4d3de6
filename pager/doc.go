// Package pager makes one complete list out of a server's pages.
//
// A list ends when a reply has no continue token, and only then: pages may be
// short or empty, and a reply with a token is never taken for the whole. A
// token that comes twice is an error. No request starts once the context has ended.
package pager
