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

	"example.com/reinform/hack/internal/base"
	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/tree"
	"example.com/reinform/hack/internal/vendoring"
)

// openTarget reads the folder that a copy is to be written to.
func openTarget(dir string, from *base.Base) (*compose.Copy, error) {
	if tree.Within(from.Dir, dir) {
		return nil, fmt.Errorf("the copy cannot go to %s, because the client-go it is made from is in %s: name another folder with -dir", dir, from.Dir)
	}
	if err := tree.Sweep(dir); err != nil {
		return nil, err
	}
	return compose.Open(dir)
}

// vouchFor fails unless the folder that the directive names is ours or gone.
func vouchFor(dir string) error {
	_, err := compose.Open(dir)
	if _, foreign := errors.AsType[*compose.ForeignError](err); foreign {
		return fmt.Errorf("reinform's directive points at %s, which has no %s\n"+
			"if you pointed it there, delete the reinform comment from its line; if that is a damaged copy, delete the folder", dir, compose.ManifestName)
	}
	return err
}

// install makes the target hold files, and reports whether it had to write.
func (t *Tool) install(ctx context.Context, target *compose.Copy, files tree.Tree) (bool, error) {
	if maps.EqualFunc(target.Files, files, bytes.Equal) {
		return false, nil
	}
	if err := t.rescue(target.Dir, target.Edited()); err != nil {
		return false, err
	}
	if tree.IsRepository(target.Dir) || tree.Within(target.Dir, t.Dir) {
		// The manifest goes first, so that a later run knows the folder as ours.
		if err := tree.WriteFile(filepath.Join(target.Dir, compose.ManifestName), files[compose.ManifestName]); err != nil {
			return false, err
		}
		return true, tree.Update(target.Dir, target.Files, files)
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

// remove deletes a copy that nothing points at.
func (t *Tool) remove(p *project.Project, dir string) error {
	if tree.IsRepository(dir) {
		t.say("leaving %s, which is a git checkout", t.show(dir))
		return nil
	}
	target, err := compose.Open(dir)
	if err != nil {
		return err
	}
	if err := t.rescue(dir, target.Edited()); err != nil {
		return err
	}
	if err := tree.Remove(dir); err != nil {
		return err
	}
	tree.RemoveEmptyParents(p.Root(), dir)
	return nil
}

// rescue saves files of dir that somebody edited and that are about to go.
func (t *Tool) rescue(dir string, names []string) error {
	edited := tree.Tree{}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(name)))
		if err == nil {
			edited[name] = data
		} else if !os.IsNotExist(err) {
			return err
		}
	}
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
