package swap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/tree"
	"example.com/reinform/hack/internal/vendoring"
)

// openTarget reads the folder that a plan's copy is to be written to.
func openTarget(pl *plan) (*compose.Copy, error) {
	if tree.Contains(pl.from.Dir, pl.dir) {
		return nil, fmt.Errorf("the copy cannot go to %s, because the client-go it is made from is in %s: name another folder with -dir", pl.dir, pl.from.Dir)
	}
	for above := tree.Real(pl.dir); above != filepath.Dir(above); {
		above = filepath.Dir(above)
		if _, err := os.Stat(filepath.Join(above, compose.ManifestName)); err == nil {
			return nil, fmt.Errorf("%s lies inside the copy %s, which reinform writes anew: name another folder with -dir", pl.dir, above)
		}
	}
	if err := tree.Sweep(pl.dir); err != nil {
		return nil, err
	}
	target, err := compose.Open(pl.dir)
	if err != nil {
		return nil, err
	}
	inside := []string{pl.from.Dir}
	for _, p := range pl.projects {
		inside = append(inside, p.Root())
	}
	for _, dir := range inside {
		if tree.Contains(pl.dir, dir) {
			return nil, fmt.Errorf("the copy cannot go to %s, because that would remove %s: name another folder with -dir", pl.dir, dir)
		}
	}
	return target, refuseLinks(target)
}

// refuseLinks fails if a copy holds something that could not be saved as an edit.
func refuseLinks(target *compose.Copy) error {
	if target.Manifest == nil {
		return nil
	}
	names, err := tree.Irregular(target.Dir)
	if len(names) > 0 {
		return fmt.Errorf("%s holds links or special files, which reinform did not put there:%s\nmove them away", target.Dir, sample(names))
	}
	return err
}

// vouchFor fails unless the folder that the directive names is ours or gone.
func vouchFor(dir string) error {
	target, err := compose.Open(dir)
	if _, foreign := errors.AsType[*compose.ForeignError](err); foreign {
		return fmt.Errorf("reinform's directive points at %s, which has no %s\n"+
			"if you pointed it there, delete the reinform comment from its line; if that is a damaged copy, delete the folder", dir, compose.ManifestName)
	}
	if err != nil {
		return err
	}
	return refuseLinks(target)
}

// install makes the target hold files, and reports whether it had to write.
func (t *Tool) install(ctx context.Context, target *compose.Copy, files tree.Tree) (bool, error) {
	if maps.EqualFunc(target.Files, files, bytes.Equal) {
		return false, nil
	}
	if err := t.rescue(target.Dir, target.Edits()); err != nil {
		return false, err
	}
	if tree.IsRepository(target.Dir) || tree.Contains(target.Dir, t.Dir) {
		// The manifest goes first, so that a later run knows the folder as ours.
		if err := tree.WriteFile(filepath.Join(target.Dir, compose.ManifestName), files[compose.ManifestName]); err != nil {
			return false, err
		}
		have := tree.Tree{}
		maps.Copy(have, target.Files)
		have[compose.ManifestName] = files[compose.ManifestName]
		return true, tree.Update(target.Dir, have, files)
	}
	staged, err := tree.Stage(ctx, target.Dir, target.Files, files)
	if err != nil {
		return false, err
	}
	defer staged.Close()
	return true, staged.Commit()
}

// commit writes the files in which next differs from p, and with revendor the
// vendor folder too. If that fails, it puts back what it had written.
func (t *Tool) commit(ctx context.Context, p, next *project.Project, revendor bool) error {
	finish := func() error { return nil }
	if revendor {
		staged, err := vendoring.Stage(ctx, next)
		if err != nil {
			return err
		}
		defer staged.Close()
		finish = staged.Commit
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	before := p.Overlay()
	for path, text := range before {
		if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, text) {
			return fmt.Errorf("%s changed while reinform was working: run it again", path)
		}
	}

	// go.work overrides the modules' directives, which may conflict halfway.
	// So it gets its directive first, and loses it last.
	changed := next.ChangedFrom(p)
	if dir, _ := next.Files()[0].Swap(); dir == "" {
		slices.Reverse(changed)
	}
	var err error
	written := 0
	for _, f := range changed {
		if err = tree.WriteFile(f.Path, f.Text); err != nil {
			break
		}
		written++
	}
	if err == nil {
		err = finish()
	}
	if err != nil {
		for _, f := range slices.Backward(changed[:written]) {
			err = errors.Join(err, tree.WriteFile(f.Path, before[f.Path]))
		}
	}
	return err
}

// remove deletes a copy that the projects have left, unless something else needs it.
func (t *Tool) remove(dir string, projects []*project.Project, held *locks) error {
	target, err := compose.Open(dir)
	if err != nil {
		return err
	}
	users := usersOf(target, projects)
	switch {
	case len(users) > 0:
		var shown []string
		for _, user := range users {
			shown = append(shown, t.show(user))
		}
		t.say("leaving %s, which is still used by:%s", t.show(dir), list(shown))
		return forgetUsers(target, users)
	case tree.IsRepository(dir):
		t.say("leaving %s, which is a git checkout", t.show(dir))
		return nil
	case slices.ContainsFunc(projects, func(p *project.Project) bool { return tree.Contains(dir, p.Root()) }):
		t.say("leaving %s, which holds this module", t.show(dir))
		return nil
	}
	if err := t.rescue(dir, target.Edits()); err != nil {
		return err
	}
	if err := tree.Remove(dir); err != nil {
		return err
	}
	held.thenPrune(dir, projects)
	return nil
}

// rescueVendored saves patches to a project's vendored client-go: the files that
// are neither its present copy's nor from one of origins.
func (t *Tool) rescueVendored(p *project.Project, origins ...tree.Tree) error {
	vendor := vendoring.Dir(p)
	if vendor == "" {
		return nil
	}
	if dir, _ := p.Swap(); dir != "" {
		files, err := tree.Read(dir)
		if err != nil {
			return err
		}
		origins = append(origins, files)
	}
	patches, err := vendoring.Patches(vendor, origins...)
	if err != nil {
		return err
	}
	return t.rescue(vendor, patches)
}

// rescue saves files of dir that somebody edited and that are about to go.
func (t *Tool) rescue(dir string, edited tree.Tree) error {
	if len(edited) == 0 {
		return nil
	}
	saved, err := os.MkdirTemp("", "reinform-edits-")
	if err != nil {
		return err
	}
	if err := tree.Update(saved, nil, edited); err != nil {
		return err
	}
	t.say("files edited in %s are saved in %s:%s", t.show(dir), saved, sample(edited.Names()))
	return nil
}
