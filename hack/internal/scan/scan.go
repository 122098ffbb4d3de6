// Package scan finds what decides between the two interface sets: types that
// one more method on SharedIndexInformer would break or go around, and calls
// of that method.
//
// It reads every Go file of the main modules, whatever its build tags and tests
// included, their tools, and what they import, directly or not. It compiles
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
type Module struct {
	Path, Dir string
	// Tools are the packages that its tool directives name.
	Tools []string
}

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
	g, unread, err := loadGraph(ctx, run, modules, nil)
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
	result := &Result{}
	result.Add(&Result{Hazards: c.hazards, Calls: c.calls, Unread: unread})
	return result, nil
}

// Add merges another result into r. Each finding stands once, though a package
// is checked again with its tests, and in each build that has it.
func (r *Result) Add(other *Result) {
	hazards, calls, unread := slices.Concat(r.Hazards, other.Hazards), slices.Concat(r.Calls, other.Calls), slices.Concat(r.Unread, other.Unread)
	slices.SortFunc(hazards, func(a, b Hazard) int { return comparePositions(a.Position, b.Position) })
	slices.SortFunc(calls, comparePositions)
	slices.Sort(unread)
	r.Hazards, r.Calls, r.Unread = slices.Compact(hazards), slices.Compact(calls), slices.Compact(unread)
}

func comparePositions(a, b token.Position) int {
	return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Offset, b.Offset))
}
