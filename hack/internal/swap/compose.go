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
	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/release"
)

// Compose writes a composed module and changes no go.mod. Without a base in
// the options it composes for the project around the working folder.
func (t *Tool) Compose(ctx context.Context, options Options) error {
	var p *project.Project
	var from *base.Base
	var old directive.Record
	var err error
	if options.Base != "" {
		from, err = t.loadNamedBase(ctx, options.Base)
	} else if p, err = project.Open(t.Dir); err != nil {
		err = fmt.Errorf("%w\nname the client-go to start from with -base", err)
	} else {
		_, old = p.Swap()
		from, err = loadBase(ctx, p)
	}
	if err != nil {
		return err
	}

	target, err := openTarget(t.abs(cmp.Or(options.Dir, DefaultDir)), from)
	if err != nil {
		return err
	}
	if p == nil && target.Manifest != nil {
		// The consumers of a fork rely on the set that it has.
		old.Interfaces = target.Manifest.Interfaces
	}
	record, err := t.decide(ctx, p, from, old, options)
	if err != nil {
		return err
	}
	files, err := compose.Module(t.Sources, from, record.Interfaces)
	if err != nil {
		return err
	}
	if _, err := t.install(ctx, target, files); err != nil {
		return err
	}
	t.say("composed: %s is %s with reinform's tools/cache and tools/pager (%s interfaces)", t.show(target.Dir), from.Source, record.Interfaces)
	return nil
}

// loadNamedBase loads a version of upstream, a path@version or a folder.
func (t *Tool) loadNamedBase(ctx context.Context, name string) (*base.Base, error) {
	var source module.Version
	if info, err := os.Stat(t.abs(name)); err == nil && info.IsDir() {
		source.Path = t.abs(name)
	} else if semver.IsValid(name) {
		source = module.Version{Path: release.ClientGo, Version: name}
	} else if source.Path, source.Version, _ = strings.Cut(name, "@"); source.Version == "" {
		return nil, fmt.Errorf("-base %s is not a folder, a version of client-go or a module@version", name)
	}
	return base.Load(ctx, source, "", nil)
}
