package apisurface

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"

	"golang.org/x/tools/go/packages"
)

// Replaced are the public packages of client-go that reinform stands in for.
var Replaced = []string{"./tools/cache", "./tools/cache/synctrack", "./tools/cache/testing", "./tools/pager"}

// Load compiles packages of the module in dir and describes them. env is added
// to the go command's environment.
func Load(ctx context.Context, dir string, env []string, patterns ...string) (Surface, error) {
	fset := token.NewFileSet()
	loaded, err := packages.Load(&packages.Config{
		Fset:       fset,
		Context:    ctx,
		Dir:        dir,
		Env:        append(append(os.Environ(), "GOWORK=off"), env...),
		BuildFlags: []string{"-mod=readonly"},
		Mode:       packages.NeedName | packages.NeedTypes | packages.NeedModule,
	}, patterns...)
	var typed []*types.Package
	for _, pkg := range loaded {
		for _, failure := range pkg.Errors {
			err = errors.Join(err, failure)
		}
		typed = append(typed, pkg.Types)
	}
	if err == nil && len(typed) == 0 {
		err = errors.New("the go command found no package; is it new enough for this module?")
	}
	if err != nil {
		return nil, fmt.Errorf("loading the API of %s: %w", dir, err)
	}
	module, surface := loaded[0].Module, Describe(typed...)
	markers := sourceMarkers{
		compiled: fset, modulePath: module.Path, dir: module.Dir,
		parsed: token.NewFileSet(), deprecatedInFiles: map[string][]*ast.Ident{},
	}
	surface.MarkDeprecated(markers.isDeprecated, typed...)
	return surface, markers.err
}
