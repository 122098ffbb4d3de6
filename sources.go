// Package reinform carries the runtime's source files, so that an installed
// swap tool needs no checkout. The library itself is in the packages cache,
// pager, reflector and listwatch.
package reinform

import "embed"

// Sources holds the folders that the swap tool writes into a client-go.
//
//go:embed cache pager reflector listwatch internal
var Sources embed.FS
