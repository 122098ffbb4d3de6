package project

import (
	"bytes"

	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

// Swapped returns the project with client-go replaced by dir. In a workspace
// the directive goes into go.work. For builds with GOWORK=off it also goes into
// the current go.mod, or into all of them, unless a module alone has another
// client-go.
func (p *Project) Swapped(dir string, record directive.Record) (*Project, error) {
	oldDir, _ := p.Swap()
	return p.edit(func(f *directive.File) (*directive.File, error) {
		next, err := f, error(nil)
		switch {
		case f == p.Work || p.Work == nil:
			next, err = f.Apply(p.Required(release.ClientGo), dir, record)
		case (p.Whole || f == p.Current || p.sharesSwap(f)) && p.agrees(f):
			next, err = f.Apply(alone(f).Required(release.ClientGo), dir, record)
		case p.sharesSwap(f):
			next, err = f.Restore()
		}
		if err == nil && oldDir != dir {
			next, err = next.Unhide(oldDir)
		}
		// In a workspace, the go command heeds only the main modules' ignore
		// directives, so the copy's own cannot keep generators out of it.
		if err == nil && p.Work != nil && f != p.Work && tree.Within(f.Dir(), dir) {
			next, err = next.Hide(dir)
		}
		return next, err
	})
}

// Restored returns the project without its swap. A module of the workspace
// that was swapped apart, with a copy of its own, stays as it is.
func (p *Project) Restored() (*Project, error) {
	dir, _ := p.Swap()
	return p.edit(func(f *directive.File) (*directive.File, error) {
		if p.sharesSwap(f) {
			return f.Restore()
		}
		return f.Unhide(dir)
	})
}

func (p *Project) sharesSwap(f *directive.File) bool {
	dir, _ := p.Swap()
	own, _ := f.Swap()
	return tree.Same(own, dir)
}

// agrees reports whether a module of the workspace can use the workspace's copy
// when it is built alone.
func (p *Project) agrees(mod *directive.File) bool {
	if own, _ := mod.Swap(); own != "" && !p.sharesSwap(mod) {
		return false
	}
	own, ownErr := alone(mod).Source()
	together, err := p.Source()
	return ownErr == nil && err == nil && own == together
}

// UnswappedAlone returns the modules of a workspace that a swap is meant for,
// and that build with another client-go under GOWORK=off.
func (p *Project) UnswappedAlone() []*directive.File {
	var mods []*directive.File
	for _, mod := range p.Modules {
		if own := alone(mod); p.Work != nil && (p.Whole || mod == p.Current) && own.UsesClientGo() && !own.InEffect() {
			mods = append(mods, mod)
		}
	}
	return mods
}

func (p *Project) edit(change func(*directive.File) (*directive.File, error)) (*Project, error) {
	next := &Project{Whole: p.Whole, selected: p.selected}
	for _, f := range p.Files() {
		edited, err := change(f)
		if err != nil {
			return nil, err
		}
		if f == p.Work {
			next.Work = edited
			continue
		}
		if f == p.Current {
			next.Current = edited
		}
		next.Modules = append(next.Modules, edited)
	}
	return next, nil
}

// ChangedFrom returns the files whose text differs from that in an earlier
// state of the project, go.work first.
func (p *Project) ChangedFrom(earlier *Project) []*directive.File {
	var changed []*directive.File
	before := earlier.Files()
	for i, f := range p.Files() {
		if !bytes.Equal(f.Text, before[i].Text) {
			changed = append(changed, f)
		}
	}
	return changed
}

// Overlay returns the project's files by path, to show them to the go command
// before they are written.
func (p *Project) Overlay() map[string][]byte {
	overlay := map[string][]byte{}
	for _, f := range p.Files() {
		overlay[f.Path] = f.Text
	}
	return overlay
}
