package swap

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"example.com/reinform/hack/internal/base"
	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

// Compose writes a composed module and changes no go.mod. Without a base in
// the options it composes for the project around the working folder.
func (t *Tool) Compose(ctx context.Context, options Options) error {
	pl := &plan{dir: t.abs(cmp.Or(options.Dir, DefaultDir))}
	p, err := project.Open(t.Dir)
	switch {
	case options.Base != "":
		// The project is optional: it only lends its toolchain.
		var borrowed gocmd.Borrowed
		if p != nil {
			borrowed.Toolchain = p.Files()[0].Toolchain
		}
		pl.from, err = t.loadNamedBase(ctx, options.Base, borrowed)
	case err != nil:
		err = fmt.Errorf("%w\nname the client-go to start from with -base", err)
	default:
		t.selectVersion(ctx, p)
		pl.projects = []*project.Project{p}
		pl.from, err = loadBase(ctx, p)
	}
	if err != nil {
		return err
	}
	pl.nested = p != nil && tree.Contains(p.Root(), pl.dir) && !tree.Contains(pl.dir, t.Dir) && !tree.IsRepository(pl.dir)

	unlock, err := tree.LockPlace(ctx, pl.dir)
	if err != nil {
		return err
	}
	defer unlock()
	if err := t.prepare(ctx, pl, nil, options); err != nil {
		return err
	}
	if _, err := t.install(ctx, pl.target, pl.composed.Files); err != nil {
		return err
	}
	t.say("composed: %s is %s", t.show(pl.dir), describe(pl.composed.Manifest, pl.from.Source.String()))
	t.warnOfCopy(ctx, pl)
	return nil
}

// loadNamedBase loads a version of upstream, a path@version or a folder.
func (t *Tool) loadNamedBase(ctx context.Context, name string, borrowed gocmd.Borrowed) (*base.Base, error) {
	var source module.Version
	if info, err := os.Stat(t.abs(name)); err == nil && info.IsDir() {
		source.Path = t.abs(name)
	} else if semver.IsValid(name) {
		source = module.Version{Path: release.ClientGo, Version: name}
	} else if source.Path, source.Version, _ = strings.Cut(name, "@"); source.Version == "" {
		return nil, fmt.Errorf("-base %s is not a folder, a version of client-go or a module@version", name)
	}
	return base.Load(ctx, source, "", borrowed)
}
