package swap

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"example.com/reinform/hack/internal/base"
	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/scan"
	"example.com/reinform/hack/internal/vendoring"
)

// chooseInterfaces picks the set that is safe for the plan's builds, and says
// why. narrow says that another user of the copy has upstream's set.
func (t *Tool) chooseInterfaces(ctx context.Context, pl *plan, narrow bool) (string, error) {
	if len(pl.projects) == 0 {
		t.say("there is no build to scan, so the interfaces are extended; pass -interfaces upstream if a consumer implements or wraps SharedIndexInformer")
		return compose.Extended, nil
	}
	found := &scan.Result{}
	for _, p := range pl.projects {
		one, err := scanProject(ctx, p, pl.from)
		if err != nil {
			return "", fmt.Errorf("cannot scan the build of %s: %w\nfix that, or choose with -interfaces extended or -interfaces upstream", p.Root(), err)
		}
		found.Add(one)
	}
	if len(found.Unread) > 0 {
		t.say("the scan could not find these packages; swap again once `go mod tidy` has:%s", sample(found.Unread))
	}
	switch {
	case len(found.Hazards) == 0 && len(found.Calls) == 0 && narrow:
		t.say("keeping upstream's interfaces, which another user of %s has", t.show(pl.dir))
		return compose.Upstream, nil
	case len(found.Hazards) == 0:
		return compose.Extended, nil
	case len(found.Calls) == 0:
		t.say("keeping upstream's interfaces, because one more method on SharedIndexInformer is not safe for:%s", t.hazards(found))
		return compose.Upstream, nil
	}
	var calls []string
	for _, call := range found.Calls {
		calls = append(calls, fmt.Sprintf("%s:%d", t.show(call.Filename), call.Line))
	}
	return "", fmt.Errorf("no interface set fits. The build calls the method %[1]s at:%[2]s\nbut that method is not safe for:%[3]s\n"+
		"call the function cache.%[1]s(ctx, informer, handler, options) instead, which works with every informer",
		scan.Method, list(calls), t.hazards(found))
}

func (t *Tool) hazards(found *scan.Result) string {
	var lines []string
	for _, h := range found.Hazards {
		lines = append(lines, fmt.Sprintf("%s:%d: %s %s", t.show(h.Position.Filename), h.Position.Line, h.Type, h.Reason))
	}
	return list(lines)
}

// scanProject scans the project as it stands. If the go command cannot load it
// so, as when the copy is missing, the base stands in for the copy.
func scanProject(ctx context.Context, p *project.Project, from *base.Base) (*scan.Result, error) {
	found, err := scanAsItStands(ctx, p)
	if err == nil && len(found.Unread) == 0 {
		return found, nil
	}
	err = onBase(p, from, func(run gocmd.Go) (err error) {
		found, err = scan.Build(ctx, run, mainModules(p))
		return err
	})
	return found, err
}

// onBase lets load run the go command on the project with its base as client-go.
func onBase(p *project.Project, from *base.Base, load func(gocmd.Go) error) error {
	unswapped, err := p.Swapped(from.Dir, directive.Record{Interfaces: compose.Upstream})
	if err != nil {
		return err
	}
	if p.Work != nil || len(p.Behind(from.GoMod)) == 0 {
		run := p.Go("-mod=readonly")
		run.Overlay = unswapped.Overlay()
		return load(run)
	}
	// The base needs newer modules, so the go command gets a go.mod to update.
	scratch, err := os.MkdirTemp("", "reinform-scan-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	sums, err := p.Sums()
	if err != nil {
		return err
	}
	for name, data := range map[string][]byte{"go.mod": unswapped.Current.Text, "go.sum": sums} {
		if err := os.WriteFile(filepath.Join(scratch, name), data, 0o600); err != nil {
			return err
		}
	}
	return load(p.Go("-mod=mod", `"-modfile=`+filepath.Join(scratch, "go.mod")+`"`))
}

func scanAsItStands(ctx context.Context, p *project.Project) (*scan.Result, error) {
	mode := "-mod=readonly"
	if vendoring.Dir(p) != "" {
		mode = "-mod=vendor"
	}
	return scan.Build(ctx, p.Go(mode), mainModules(p))
}

func mainModules(p *project.Project) []scan.Module {
	var modules []scan.Module
	for _, mod := range p.Modules {
		modules = append(modules, scan.Module{Path: mod.Module, Dir: mod.Dir(), Tools: mod.Tools})
	}
	return modules
}
