package swap

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/tree"
	"example.com/reinform/hack/internal/vendoring"
)

// locks are the locks that a command holds. It takes those of projects before
// those of copies, and each kind in the order of their paths, so that no two
// runs wait for each other.
type locks []func()

func (l *locks) take(ctx context.Context, lock func(context.Context, string) (func(), error), dirs ...string) error {
	var resolved []string
	for _, dir := range dirs {
		if dir != "" && !slices.ContainsFunc(resolved, func(other string) bool { return tree.Same(other, dir) }) {
			resolved = append(resolved, tree.Real(dir))
		}
	}
	for _, dir := range slices.Sorted(slices.Values(resolved)) {
		unlock, err := lock(ctx, dir)
		if err != nil {
			return err
		}
		*l = append(*l, unlock)
	}
	return nil
}

// thenPrune has the empty folders between the projects and a copy removed on
// release, when the copy's lock file no longer keeps them.
func (l *locks) thenPrune(dir string, projects []*project.Project) {
	*l = slices.Insert(*l, 0, func() {
		for _, p := range projects {
			tree.RemoveEmptyParents(p.Root(), dir)
		}
	})
}

func (l *locks) release() {
	for _, unlock := range slices.Backward(*l) {
		unlock()
	}
}

// open reads the projects that a command is for, after any other run on them
// has finished. There is at least one.
func (t *Tool) open(ctx context.Context, options Options, held *locks) ([]*project.Project, error) {
	projects, err := t.find(options)
	if err != nil {
		return nil, err
	}
	var roots []string
	for _, p := range projects {
		roots = append(roots, p.Root())
	}
	if err := held.take(ctx, tree.LockFolder, roots...); err != nil {
		return nil, err
	}
	if projects, err = t.find(options); err != nil {
		return nil, err
	}
	for _, p := range projects {
		t.selectVersion(ctx, p)
	}
	return projects, context.Cause(ctx)
}

// find returns the project around the working folder, and with -all those below
// it too. With -all, the working folder need not be in a module.
func (t *Tool) find(options Options) ([]*project.Project, error) {
	around, err := project.Open(t.Dir)
	if !options.All {
		return []*project.Project{around}, err
	}
	top := t.Dir
	if err == nil {
		top = around.Root()
	} else if !errors.Is(err, project.ErrNoModule) {
		return nil, err
	}
	var except []string
	for _, dir := range options.Except {
		except = append(except, t.abs(dir))
	}
	projects, err := project.Below(top, except)
	if err != nil {
		return nil, fmt.Errorf("%w\nto leave a module as it is, name its folder with -except", err)
	}
	// A workspace may use no module below its own folder.
	if around != nil && around.Work != nil && around.UsesClientGo() && !slices.ContainsFunc(projects, around.Is) {
		projects = slices.Insert(projects, 0, around)
	}
	if len(projects) == 0 {
		return nil, fmt.Errorf("no module in or below %s requires k8s.io/client-go", top)
	}
	for _, p := range projects {
		p.Whole = true
	}
	return projects, nil
}

func (t *Tool) selectVersion(ctx context.Context, p *project.Project) {
	if err := p.Select(ctx, vendoring.Dir(p) != ""); err != nil && ctx.Err() == nil {
		t.say("the go command cannot tell which client-go %s selects, so the highest that its modules require is assumed: %v", t.show(p.Work.Path), err)
	}
}

// each does work for every project, also after a failure, and names those that failed.
func (t *Tool) each(ctx context.Context, projects []*project.Project, work func(*project.Project) error) error {
	var errs []error
	for _, p := range projects {
		err := work(p)
		if ctx.Err() != nil && err != nil {
			return err
		}
		if err != nil && p.Whole {
			err = fmt.Errorf("in %s: %w", t.show(p.Root()), err)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
