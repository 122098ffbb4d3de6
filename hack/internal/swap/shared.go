package swap

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/mod/module"

	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/tree"
)

// sharer is a module or workspace that the command does not touch, and that a
// swap pointed at the same copy. The copy must go on being what its record says.
type sharer struct {
	path   string
	source module.Version
	record directive.Record
}

// usersOf returns the go.mod and go.work files that point at a copy.
func usersOf(target *compose.Copy, near []*project.Project) []string {
	var known, roots []string
	if target.Manifest != nil {
		for _, user := range target.Manifest.Users {
			known = append(known, filepath.Join(tree.Real(target.Dir), user))
		}
	}
	for _, p := range near {
		roots = append(roots, p.Root())
	}
	return project.Users(target.Dir, known, roots)
}

func belongsTo(projects []*project.Project, path string) bool {
	return slices.ContainsFunc(projects, func(p *project.Project) bool { return p.Has(path) })
}

// sharers finds the sharers of a plan's copy. One whose client-go was bumped
// since no longer builds with the copy, and does not count.
func (t *Tool) sharers(ctx context.Context, pl *plan, own []*project.Project) ([]sharer, error) {
	var sharers []sharer
	for _, path := range usersOf(pl.target, pl.projects) {
		if belongsTo(own, path) {
			continue
		}
		p, err := project.OpenFile(path)
		if err != nil {
			return nil, fmt.Errorf("%s also uses %s: %w", t.show(path), t.show(pl.dir), err)
		}
		t.selectVersion(ctx, p)
		if dir, record := p.Swap(); tree.Same(dir, pl.dir) && p.InEffect() {
			source, err := p.Source()
			if err != nil {
				return nil, err
			}
			sharers = append(sharers, sharer{path, source, record})
		}
	}
	return sharers, nil
}

// agreeWith refuses a plan that would give a sharer another client-go than it asked for.
func (t *Tool) agreeWith(sharers []sharer, pl *plan) error {
	var others []string
	for _, s := range sharers {
		if s.source != pl.from.Source || s.record.Interfaces != pl.record.Interfaces ||
			s.record.StockDecoder != pl.record.StockDecoder || s.record.KeepTests != pl.record.KeepTests {
			others = append(others, fmt.Sprintf("%s: %s, %s interfaces, %s decoder", t.show(s.path), s.source, s.record.Interfaces, decoderOf(s.record)))
		}
	}
	if len(others) == 0 {
		return nil
	}
	return fmt.Errorf("%s would change, and others build with it as it is:%s\nswap them together with `reinform swap -all`, or name another folder with -dir",
		t.show(pl.dir), list(others))
}

// distantUsers returns the users of a plan's copy that only its manifest can lead to.
func distantUsers(pl *plan, own []*project.Project) []string {
	var names []string
	if made := pl.target.Manifest; made != nil && len(made.Users) > 0 {
		for _, path := range usersOf(pl.target, nil) {
			if name := fromCopy(pl.dir, path); slices.Contains(made.Users, name) && !belongsTo(own, path) {
				names = append(names, name)
			}
		}
	}
	for _, p := range pl.projects {
		path := p.Files()[0].Path
		if name := fromCopy(pl.dir, path); name != "" && belongsTo(own, path) && !project.Findable(pl.dir, path) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// fromCopy spells a path as a manifest does, or returns "" if it is on another volume.
func fromCopy(dir, path string) string {
	rel, _ := filepath.Rel(tree.Real(dir), tree.Real(path))
	return filepath.ToSlash(rel)
}

// forgetUsers takes out of a copy's manifest the files that no longer point at it.
func forgetUsers(target *compose.Copy, users []string) error {
	if target.Manifest == nil {
		return nil
	}
	made := *target.Manifest
	made.Users = slices.DeleteFunc(slices.Clone(made.Users), func(recorded string) bool {
		return !slices.ContainsFunc(users, func(path string) bool { return fromCopy(target.Dir, path) == recorded })
	})
	if len(made.Users) == len(target.Manifest.Users) {
		return nil
	}
	return tree.WriteFile(filepath.Join(target.Dir, compose.ManifestName), made.Bytes())
}
