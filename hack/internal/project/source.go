package project

import (
	"fmt"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

// Required returns the highest version of a module that a main module
// requires, or "". A go.mod lists every module that its packages build with,
// so this is the version that the go command selects. For a workspace, see
// [Project.Select].
func (p *Project) Required(path string) string {
	if path == release.ClientGo && p.selected != "" {
		return p.selected
	}
	var highest string
	for _, mod := range p.Modules {
		for _, required := range mod.Require {
			if required.Path == path && semver.Compare(required.Version, highest) > 0 {
				highest = required.Version
			}
		}
	}
	return highest
}

// Effective returns the client-go that the project builds with as its files
// stand: a module version, or an absolute folder with no version.
func (p *Project) Effective() (module.Version, error) {
	for _, mod := range p.Modules {
		if mod.Module == release.ClientGo {
			return module.Version{}, fmt.Errorf("%s is client-go itself, which no directive can replace: use `reinform compose -base`", mod.Dir())
		}
	}
	version := p.Required(release.ClientGo)
	if version == "" {
		return module.Version{}, fmt.Errorf("%s does not require %s: import it and run `go mod tidy` first", p.Files()[0].Path, release.ClientGo)
	}
	if p.Work != nil {
		if target := p.Work.Replacement(version); target.Path != "" {
			return target, nil
		}
	}
	source := module.Version{Path: release.ClientGo, Version: version}
	var from *directive.File
	for _, mod := range p.Modules {
		target := mod.Replacement(version)
		if target.Path == "" {
			continue
		}
		if from != nil && target != source {
			return module.Version{}, fmt.Errorf("%s and %s replace client-go differently: choose one with a replace in %s", from.Path, mod.Path, p.Work.Path)
		}
		source, from = target, mod
	}
	return source, nil
}

// UsesClientGo reports whether the project requires client-go or has a swap.
func (p *Project) UsesClientGo() bool {
	dir, _ := p.Swap()
	return dir != "" || p.Required(release.ClientGo) != ""
}

// InEffect reports whether the project has a swap and builds with its folder.
func (p *Project) InEffect() bool {
	dir, _ := p.Swap()
	effective, err := p.Effective()
	return err == nil && effective.Version == "" && tree.Same(effective.Path, dir)
}

// Source returns the client-go that the project would build with unswapped.
func (p *Project) Source() (module.Version, error) {
	restored, err := p.edit((*directive.File).Restore)
	if err != nil {
		return module.Version{}, err
	}
	return restored.Effective()
}

// Behind lists the modules that the project requires at a lower version than
// another go.mod does.
func (p *Project) Behind(other *directive.File) []string {
	var paths []string
	for _, needed := range other.Require {
		if have := p.Required(needed.Path); have != "" && semver.Compare(have, needed.Version) < 0 {
			paths = append(paths, needed.Path)
		}
	}
	return paths
}
