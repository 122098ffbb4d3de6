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

// chooseInterfaces picks the set that is safe for the build, and says why.
func (t *Tool) chooseInterfaces(ctx context.Context, p *project.Project, from *base.Base) (string, error) {
	if p == nil {
		t.say("there is no build to scan, so the interfaces are extended; pass -interfaces upstream if a consumer implements or wraps SharedIndexInformer")
		return compose.Extended, nil
	}
	found, err := scanProject(ctx, p, from)
	if err != nil {
		return "", fmt.Errorf("cannot scan the build: %w\nfix that, or choose with -interfaces extended or -interfaces upstream", err)
	}
	if len(found.Unread) > 0 {
		t.say("the scan could not find these packages; swap again once `go mod tidy` has:%s", sample(found.Unread))
	}
	switch {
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
	onBase, err := p.Swapped(from.Dir, directive.Record{Interfaces: compose.Upstream})
	if err != nil {
		return nil, err
	}
	run := gocmd.Go{Dir: p.Root(), Flags: []string{"-mod=readonly"}, Overlay: onBase.Overlay()}
	if p.Work == nil && len(p.Behind(from.GoMod)) > 0 {
		// The base needs newer modules, so the go command gets a go.mod to update.
		scratch, err := os.MkdirTemp("", "reinform-scan-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		sums, err := p.Sums()
		if err != nil {
			return nil, err
		}
		for name, data := range map[string][]byte{"go.mod": onBase.Current.Text, "go.sum": sums} {
			if err := os.WriteFile(filepath.Join(scratch, name), data, 0o600); err != nil {
				return nil, err
			}
		}
		run = gocmd.Go{Dir: p.Root(), Flags: []string{"-mod=mod", `"-modfile=` + filepath.Join(scratch, "go.mod") + `"`}}
	}
	return scan.Build(ctx, run, mainModules(p))
}

func scanAsItStands(ctx context.Context, p *project.Project) (*scan.Result, error) {
	mode := "-mod=readonly"
	if vendoring.Dir(p) != "" {
		mode = "-mod=vendor"
	}
	return scan.Build(ctx, gocmd.Go{Dir: p.Root(), Flags: []string{mode}}, mainModules(p))
}

func mainModules(p *project.Project) []scan.Module {
	var modules []scan.Module
	for _, mod := range p.Modules {
		modules = append(modules, scan.Module{Path: mod.Module, Dir: mod.Dir()})
	}
	return modules
}
