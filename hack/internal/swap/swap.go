package swap

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/tree"
	"example.com/reinform/hack/internal/vendoring"
)

// Swap composes a client-go for each base that the projects have, and points
// the projects at it.
func (t *Tool) Swap(ctx context.Context, options Options) error {
	var held locks
	defer held.release()
	projects, err := t.open(ctx, options, &held)
	if err != nil {
		return err
	}
	var oldDirs []string
	for _, p := range projects {
		if dir, _ := p.Swap(); dir != "" && !slices.Contains(oldDirs, dir) {
			oldDirs = append(oldDirs, dir)
		}
	}
	for _, dir := range oldDirs {
		if err := vouchFor(dir); err != nil {
			return err
		}
	}
	plans, err := t.group(ctx, projects, options)
	if err != nil {
		return err
	}
	dirs := slices.Clone(oldDirs)
	for _, pl := range plans {
		if err := checkPlace(pl, projects, dirs); err != nil {
			return err
		}
		dirs = append(dirs, pl.dir)
	}
	if err := held.take(ctx, tree.LockPlace, dirs...); err != nil {
		return err
	}
	for _, pl := range plans {
		if err := t.prepare(ctx, pl, projects, options); err != nil {
			return err
		}
	}

	// Projects leave a shared copy for a new one before the shared one changes.
	for _, fresh := range []bool{true, false} {
		for _, pl := range plans {
			if (pl.target.Manifest == nil) != fresh {
				continue
			}
			if err := t.carryOut(ctx, pl, options); err != nil {
				return err
			}
		}
	}
	for _, dir := range oldDirs {
		if slices.ContainsFunc(plans, func(pl *plan) bool { return tree.Same(pl.dir, dir) }) {
			continue
		}
		if err := t.remove(dir, projects, &held); err != nil {
			return err
		}
	}
	return nil
}

// checkPlace refuses a folder in which a copy would harm something, or come to harm.
func checkPlace(pl *plan, projects []*project.Project, copies []string) error {
	for _, p := range projects {
		if tree.Contains(filepath.Join(p.Root(), "vendor"), pl.dir) {
			return fmt.Errorf("%s is in the vendor folder, which the go command rewrites: name another folder with -dir", pl.dir)
		}
	}
	for _, other := range copies {
		if tree.Contains(other, pl.dir) != tree.Contains(pl.dir, other) {
			return fmt.Errorf("%s and the copy %s lie one inside the other, so removing one would harm the other: name another folder with -dir", pl.dir, other)
		}
	}
	return nil
}

// carryOut writes a plan's copy, and then each of its projects.
func (t *Tool) carryOut(ctx context.Context, pl *plan, options Options) error {
	// Patches in a vendor folder are told from the copy that is about to change.
	for _, p := range pl.projects {
		if err := t.rescueVendored(p, pl.from.Files, pl.composed.Files); err != nil {
			return err
		}
	}
	wrote, err := t.install(ctx, pl.target, pl.composed.Files)
	if err != nil {
		return err
	}
	err = t.each(ctx, pl.projects, func(p *project.Project) error { return t.point(ctx, p, pl, wrote, options) })
	if err != nil {
		if pl.target.Manifest == nil && !tree.IsRepository(pl.dir) && len(usersOf(pl.target, pl.projects)) == 0 {
			_ = tree.Remove(pl.dir)
		}
		return err
	}
	t.warnOfCopy(ctx, pl)
	return nil
}

// point makes a project build with the plan's copy, and says what is left to do.
func (t *Tool) point(ctx context.Context, p *project.Project, pl *plan, wrote bool, options Options) error {
	next, err := p.Swapped(pl.dir, pl.record)
	if err != nil {
		return err
	}
	changed, revendor := len(next.ChangedFrom(p)) > 0, false
	if vendor := vendoring.Dir(p); vendor != "" {
		stale, err := vendoring.Stale(vendor, pl.composed.Files, true)
		if err != nil {
			return err
		}
		revendor = changed || len(stale) > 0
	}
	behind := p.Behind(pl.from.GoMod)
	vendorNow := revendor && !options.SkipVendor && len(behind) == 0
	if err := t.commit(ctx, p, next, vendorNow); err != nil {
		return err
	}

	verb := "swapped"
	if !wrote && !revendor && !changed {
		verb = "up to date"
	}
	t.say("%s: %s%s is %s", verb, t.label(p), t.show(pl.dir), describe(pl.composed.Manifest, pl.from.Source.String()))
	t.nameUnswapped(next)
	if len(behind) > 0 && p.Work == nil {
		t.say("now run `go mod tidy`, because this client-go needs newer versions of:%s", sample(behind))
	} else if made := pl.target.Manifest; made != nil && made.Format == 1 && changed {
		t.say("now run `go mod tidy`: the directive may name a version now, and go.sum may need lines for the others")
	}
	if revendor && !vendorNow {
		t.say("the vendor folder is out of date: run `%s`", vendorCommand(p))
	}
	return nil
}

// label tells the lines about several projects apart.
func (t *Tool) label(p *project.Project) string {
	if p.Whole {
		return t.show(p.Files()[0].Path) + ": "
	}
	return ""
}

func vendorCommand(p *project.Project) string {
	if p.Work != nil {
		return "go work vendor"
	}
	return "go mod vendor"
}
