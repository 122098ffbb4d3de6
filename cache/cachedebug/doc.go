// Package cachedebug serves the state of every informer and reflector in the process, as a page
// and as JSON. It is apart from package cache so that other programs do not link html/template.
//
//	cache.Statuses ─> rank ─> one page of them ─> report ─┬─> JSON
//	                          (errors become faults)      └─> page.html
//
// These hold for every reply:
//   - It has no contents of any object. An error can quote an object, so no error's text is shown.
//   - Its size does not grow with the number of informers or handlers.
//   - It has no script and loads nothing, and all text in it is escaped.
//
// Importing the package opens no port and registers nothing.
package cachedebug
