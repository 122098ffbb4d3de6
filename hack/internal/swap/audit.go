package swap

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"example.com/reinform/hack/internal/advisory"
	"example.com/reinform/hack/internal/base"
	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/release"
)

// Audit fails if the vulnerability database has an advisory against the base of
// a copy that is built with, or cannot be read. Scanners cannot do that, since
// a module in a folder has no version. It writes nothing.
func (t *Tool) Audit(ctx context.Context, options Options) error {
	var held locks
	defer held.release()
	projects, err := t.open(ctx, options, &held)
	if err != nil {
		return err
	}
	database := cmp.Or(options.Database, advisory.DefaultDatabase)
	var audited []module.Version
	return t.each(ctx, projects, func(p *project.Project) error {
		target, err := t.copyInUse(p)
		if err != nil {
			return err
		}
		if err := t.checkVendor(p, target); err != nil {
			return err
		}
		versions, err := t.versionsIn(target)
		if err != nil {
			return err
		}
		var found []string
		for _, version := range versions {
			if slices.Contains(audited, version) {
				continue
			}
			audited = append(audited, version)
			advisories, err := advisory.Query(ctx, database, version)
			if err != nil {
				return err
			}
			if len(advisories) == 0 {
				t.say("ok: %s has no advisory against %s", database, version)
			}
			for _, a := range advisories {
				found = append(found, report(a, version))
			}
		}
		t.nameUnswapped(p)
		if len(found) > 0 {
			return fmt.Errorf("the base of %s has advisories against it:%s\nmove to a fixed version, and run `reinform swap`", t.show(target.Dir), list(found))
		}
		return nil
	})
}

// versionsIn returns the module versions whose code a copy holds: its base, and
// for a fork the upstream that it is taken to contain.
func (t *Tool) versionsIn(target *compose.Copy) ([]module.Version, error) {
	var versions []module.Version
	path, version, published := strings.Cut(target.Manifest.Base, "@")
	if published {
		versions = append(versions, module.Version{Path: path, Version: version})
	}
	if path == release.ClientGo {
		return versions, nil
	}
	goMod, err := directive.ParseMod(filepath.Join(target.Dir, "go.mod"), target.Files["go.mod"])
	if err != nil {
		return nil, err
	}
	upstream := module.Version{Path: release.ClientGo, Version: base.UpstreamVersion(version, goMod, target.Manifest.Release)}
	t.say("%s is taken to be a fork of %s", target.Manifest.Base, upstream)
	return append(versions, upstream), nil
}

func report(a advisory.Advisory, against module.Version) string {
	text := a.ID
	if len(a.Aliases) > 0 {
		text += " (" + strings.Join(a.Aliases, ", ") + ")"
	}
	text += fmt.Sprintf(": %s\n\t\tfound in %s, fixed in %s", a.Summary, against, cmp.Or(a.Fixed, "no version yet"))
	if len(a.Packages) > 0 {
		text += "\n\t\tpackages: " + strings.Join(a.Packages, ", ")
	}
	return text
}
