package swap

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/tree"
	"example.com/reinform/hack/internal/vendoring"
)

// Undo takes the swap's directives out, and removes each copy that nothing
// else points at.
func (t *Tool) Undo(ctx context.Context, options Options) error {
	var held locks
	defer held.release()
	projects, err := t.open(ctx, options, &held)
	if err != nil {
		return err
	}
	var dirs, places []string
	for _, p := range projects {
		dir, _ := p.Swap()
		if dir != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
		places = append(places, cmp.Or(dir, defaultDir(p)))
	}
	for _, dir := range dirs {
		if err := vouchFor(dir); err != nil {
			return err
		}
	}
	if err := held.take(ctx, tree.LockPlace, places...); err != nil {
		return err
	}
	if err := t.each(ctx, projects, func(p *project.Project) error { return t.restore(ctx, p, options, &held) }); err != nil {
		return err
	}
	for _, dir := range dirs {
		if err := t.remove(dir, projects, &held); err != nil {
			return err
		}
	}
	return nil
}

// restore gives a project its files back.
func (t *Tool) restore(ctx context.Context, p *project.Project, options Options, held *locks) error {
	dir, _ := p.Swap()
	if dir == "" {
		t.say("nothing to undo: %s is not swapped", t.show(p.Files()[0].Path))
		// An undo that was killed may have left part of the copy.
		held.thenPrune(defaultDir(p), []*project.Project{p})
		return tree.Sweep(defaultDir(p))
	}
	if workspace := p.IgnoredWorkspace(); workspace != nil {
		if shared, _ := workspace.Work.Swap(); tree.Same(shared, dir) {
			return fmt.Errorf("%s uses the same copy: run `reinform undo` without GOWORK=off", workspace.Work.Path)
		}
	}
	next, err := p.Restored()
	if err != nil {
		return err
	}
	tidied, err := restoreSums(p)
	if err != nil {
		return err
	}
	vendored := vendoring.Dir(p) != ""
	// A vendored upstream, as after a bump, keeps its patches where they are.
	if vendored && !options.SkipVendor && vendoring.HasReplacement(vendoring.Dir(p)) {
		if err := t.rescueVendored(p); err != nil {
			return err
		}
	}
	if err := t.commit(ctx, p, next, vendored && !options.SkipVendor); err != nil {
		return err
	}

	for _, f := range next.ChangedFrom(p) {
		t.say("restored %s", t.show(f.Path))
	}
	if tidied {
		t.say("go.sum had lost client-go's checksums, which are back; run `go mod tidy` for any others")
	}
	if vendored && options.SkipVendor {
		t.say("the vendor folder is out of date: run `%s`", vendorCommand(p))
	}
	return nil
}

// restoreSums gives each swapped module the base's lines of go.sum back, and
// reports whether one had lost them. They do no harm if the undo then fails.
func restoreSums(p *project.Project) (lost bool, err error) {
	for _, mod := range p.Modules {
		_, record := mod.Swap()
		if source, err := p.Source(); err == nil && source != record.Base {
			// After a bump, go.sum has the new version and no use for the old.
			continue
		}
		text, err := os.ReadFile(project.SumPath(mod))
		if os.IsNotExist(err) {
			continue
		}
		if err != nil {
			return false, err
		}
		if whole := project.WithSums(text, record); !bytes.Equal(whole, text) {
			lost = true
			if err := tree.WriteFile(project.SumPath(mod), whole); err != nil {
				return false, err
			}
		}
	}
	return lost, nil
}
