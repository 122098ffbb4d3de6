// Package scan finds what decides between the two interface sets: types that
// one more method on SharedIndexInformer would break or go around, and calls
// of that method.
//
// It reads every Go file of the main modules, whatever its build tags and tests
// included, and the packages that they import, directly or not. It compiles
// nothing and type-checks only packages that depend on tools/cache, ignoring
// errors, so it works on code that does not build yet.
package scan

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"slices"

	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/release"
)

const (
	// Method is what the extended set adds to SharedIndexInformer.
	Method    = "AddContextEventHandlerWithOptions"
	cachePath = release.ClientGo + "/tools/cache"
)

// Module is a main module.
type Module struct{ Path, Dir string }

// Hazard is a type that is unsafe under the extended set.
type Hazard struct {
	Position token.Position
	Type     string
	Reason   string
}

// Result is what a scan found, in the order of files and lines.
type Result struct {
	Hazards []Hazard
	// Calls are the uses of the method on one of client-go's interfaces.
	Calls []token.Position
	// Unread lists imported packages that the go command could not find.
	Unread []string
}

// Build scans the main modules, and the dependencies that run finds for them.
func Build(ctx context.Context, run gocmd.Go, modules []Module) (*Result, error) {
	g := newGraph()
	for _, mod := range modules {
		if err := g.addModule(mod); err != nil {
			return nil, fmt.Errorf("reading module %s: %w", mod.Path, err)
		}
	}
	unread, err := g.addDependencies(ctx, run)
	if err != nil {
		return nil, err
	}

	c := newChecker(g)
	for _, pkg := range g.all {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		c.check(pkg)
	}
	if g.byPath[cachePath] != nil && c.informer() == nil {
		return nil, fmt.Errorf("cannot read SharedIndexInformer from %s", cachePath)
	}
	result := &Result{Hazards: c.hazards, Calls: c.calls, Unread: unread}
	slices.SortFunc(result.Hazards, func(a, b Hazard) int { return comparePositions(a.Position, b.Position) })
	slices.SortFunc(result.Calls, comparePositions)
	// A package's own files are checked again with its tests.
	result.Hazards, result.Calls = slices.Compact(result.Hazards), slices.Compact(result.Calls)
	return result, nil
}

func comparePositions(a, b token.Position) int {
	return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Offset, b.Offset))
}
