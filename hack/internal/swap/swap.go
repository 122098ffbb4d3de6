package swap

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"example.com/reinform/hack/internal/base"
	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
	"example.com/reinform/hack/internal/vendoring"
)

// Swap composes a client-go for the project and points the project at it.
func (t *Tool) Swap(ctx context.Context, options Options) error {
	p, unlock, err := t.open(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	oldDir, old := p.Swap()
	if oldDir != "" {
		if err := vouchFor(oldDir); err != nil {
			return err
		}
	}
	dir := cmp.Or(oldDir, defaultDir(p))
	if options.Dir != "" {
		dir = t.abs(options.Dir)
	}
	if tree.Within(filepath.Join(p.Root(), "vendor"), dir) {
		return fmt.Errorf("%s is in the vendor folder, which the go command rewrites: name another folder with -dir", dir)
	}
	from, err := loadBase(ctx, p)
	if err != nil {
		return err
	}
	target, err := openTarget(dir, from)
	if err != nil {
		return err
	}
	record, err := t.decide(ctx, p, from, old, options)
	if err != nil {
		return err
	}
	files, err := compose.Module(t.Sources, from, record.Interfaces)
	if err != nil {
		return err
	}
	next, err := p.Swapped(dir, record)
	if err != nil {
		return err
	}

	behind := p.Behind(from.GoMod)
	revendor, err := t.mustVendor(p, next, from, files)
	if err != nil {
		return err
	}
	wrote, err := t.install(ctx, target, files)
	if err == nil {
		err = t.commit(ctx, p, next, revendor && !options.SkipVendor && len(behind) == 0)
	}
	if err != nil {
		if dir != oldDir && target.Manifest == nil {
			_ = t.remove(p, dir)
		}
		return err
	}
	if oldDir != "" && oldDir != dir {
		if err := t.remove(p, oldDir); err != nil {
			return err
		}
	}

	verb := "swapped"
	if !wrote && !revendor && len(next.ChangedFrom(p)) == 0 {
		verb = "up to date"
	}
	t.say("%s: %s is %s with reinform's tools/cache and tools/pager (%s interfaces)", verb, t.show(dir), from.Source, record.Interfaces)
	t.advise(next, behind, revendor && (options.SkipVendor || len(behind) > 0))
	return nil
}

// advise says what the swap has left for the user to do.
func (t *Tool) advise(p *project.Project, behind []string, vendorLeft bool) {
	if p.Current != nil {
		if dir, _ := p.Current.Swap(); dir == "" {
			t.say("only go.work has the directive: with GOWORK=off this module has another client-go, which is not swapped")
		}
	}
	if len(behind) > 0 && p.Work == nil {
		t.say("now run `go mod tidy`, because this client-go needs newer versions of:%s", sample(behind))
	}
	if vendorLeft {
		t.say("the vendor folder is out of date: run `%s`", vendorCommand(p))
	}
}

func defaultDir(p *project.Project) string {
	return filepath.Join(cmp.Or(p.Current, p.Work).Dir(), DefaultDir)
}

func loadBase(ctx context.Context, p *project.Project) (*base.Base, error) {
	source, err := p.Source()
	if err != nil {
		return nil, err
	}
	sums, err := p.Sums()
	if err != nil {
		return nil, err
	}
	return base.Load(ctx, source, p.Required(release.ClientGo), sums)
}

// decide settles what the user has a say in: whether the base's own changes may
// be lost, and the interface set. p is nil if there is no build to scan.
func (t *Tool) decide(ctx context.Context, p *project.Project, from *base.Base, old directive.Record, options Options) (directive.Record, error) {
	record := directive.Record{Interfaces: options.Interfaces}
	if from.Source.Version != "" {
		record.Base, record.Sum, record.GoModSum = from.Source, from.Sum, from.GoModSum
	}
	if from.Files[compose.ManifestName] != nil {
		return record, fmt.Errorf("%s was itself composed by reinform: use it as it is, or drop the directive that names it and start from its base", from.Source)
	}
	switch changed, id := from.Changes(); {
	case len(changed) == 0:
	case from.IsUpstream():
		t.say("this reinform does not know %s, and may lack what upstream changed there in:%s", from.Source, list(changed))
	case options.DiscardBaseChanges || old.Discard == id:
		record.Discard = id
		t.say("leaving out the changes that %s has in:%s", from.Source, list(changed))
	default:
		return record, fmt.Errorf("%s differs from upstream %s in files that reinform replaces:%s\nthese changes would be lost; to go on without them, pass -discard-base-changes",
			from.Source, from.Release.Name, list(changed))
	}

	if record.Interfaces == "" && !old.Auto {
		record.Interfaces = old.Interfaces
	}
	var err error
	if record.Interfaces == "" || record.Interfaces == Auto {
		record.Auto = true
		record.Interfaces, err = t.chooseInterfaces(ctx, p, from)
	}
	return record, err
}

// mustVendor reports whether there is a vendor folder that the swap outdates.
// Before a first swap it saves patches to the vendored client-go.
func (t *Tool) mustVendor(p, next *project.Project, from *base.Base, files tree.Tree) (bool, error) {
	vendor := vendoring.Dir(p)
	if vendor == "" {
		return false, nil
	}
	if dir, _ := p.Swap(); dir == "" {
		patched, err := vendoring.Stale(vendor, from.Files, false)
		if err != nil {
			return false, err
		}
		return true, t.rescue(vendor, patched)
	}
	stale, err := vendoring.Stale(vendor, files, true)
	return len(stale) > 0 || len(next.ChangedFrom(p)) > 0, err
}

func vendorCommand(p *project.Project) string {
	if p.Work != nil {
		return "go work vendor"
	}
	return "go mod vendor"
}
