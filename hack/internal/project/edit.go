package project

import (
	"bytes"

	"example.com/reinform/hack/internal/directive"
)

// Swapped returns the project with client-go replaced by dir. In a workspace
// the directive goes into go.work. It also goes into the current go.mod, for
// builds with GOWORK=off, unless that module alone has another client-go.
func (p *Project) Swapped(dir string, record directive.Record) (*Project, error) {
	return p.edit(
		func(f *directive.File) bool {
			return f == p.Work || p.sharesSwap(f) || (f == p.Current && p.currentAgrees())
		},
		func(f *directive.File) (*directive.File, error) { return f.Apply(dir, record) })
}

// Restored returns the project without its swap. A module of the workspace
// that was swapped apart, with a copy of its own, stays as it is.
func (p *Project) Restored() (*Project, error) {
	return p.edit(p.sharesSwap, (*directive.File).Restore)
}

func (p *Project) sharesSwap(f *directive.File) bool {
	dir, _ := p.Swap()
	own, _ := f.Swap()
	return own != "" && own == dir
}

func (p *Project) currentAgrees() bool {
	if own, _ := p.Current.Swap(); own != "" && !p.sharesSwap(p.Current) {
		return false
	}
	alone, aloneErr := (&Project{Current: p.Current, Modules: []*directive.File{p.Current}}).Source()
	together, err := p.Source()
	return aloneErr == nil && err == nil && alone == together
}

func (p *Project) edit(selected func(*directive.File) bool, change func(*directive.File) (*directive.File, error)) (*Project, error) {
	next := &Project{}
	for _, f := range p.Files() {
		edited := f
		if selected(f) {
			var err error
			if edited, err = change(f); err != nil {
				return nil, err
			}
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
