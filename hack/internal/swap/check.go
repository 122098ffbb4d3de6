package swap

import (
	"context"
	"fmt"

	"golang.org/x/mod/module"

	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/vendoring"
)

// Check fails unless the project builds with a copy that is whole and current.
// It writes nothing, and does not download the base.
func (t *Tool) Check(ctx context.Context) error {
	p, unlock, err := t.open(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	dir, record := p.Swap()
	if dir == "" {
		return outOfDate("%s is not swapped", t.show(p.Files()[0].Path))
	}
	if effective, err := p.Effective(); err != nil {
		return outOfDate("%v", err)
	} else if effective != (module.Version{Path: dir}) {
		return outOfDate("another directive replaces client-go by %s", effective)
	}
	target, err := compose.Open(dir)
	if err != nil {
		return err
	}
	if target.Manifest == nil {
		return outOfDate("the composed copy %s is missing", t.show(dir))
	}
	if edited := target.Edited(); len(edited) > 0 {
		return outOfDate("the composed copy %s was edited:%s", t.show(dir), sample(edited))
	}
	if err := t.checkCurrent(ctx, p, target, record.Interfaces); err != nil {
		return err
	}
	if vendor := vendoring.Dir(p); vendor != "" {
		stale, err := vendoring.Stale(vendor, target.Files, true)
		if err != nil {
			return err
		}
		if len(stale) > 0 {
			return outOfDate("%s differs from the composed copy:%s", t.show(vendor), sample(stale))
		}
	}
	if record.Auto && record.Interfaces == compose.Extended {
		if err := t.checkStillSafe(ctx, p); err != nil {
			return err
		}
	}
	t.say("ok: %s is %s with reinform's tools/cache and tools/pager (%s interfaces)", t.show(dir), target.Manifest.Base, record.Interfaces)
	return nil
}

// checkCurrent compares what the copy was made from with what it would be now.
func (t *Tool) checkCurrent(ctx context.Context, p *project.Project, target *compose.Copy, interfaces string) error {
	made, dir := target.Manifest, t.show(target.Dir)
	source, err := p.Source()
	if err != nil {
		return err
	}
	if source.Version == "" {
		from, err := loadBase(ctx, p)
		if err != nil {
			return err
		}
		if compose.Identify(from) != made.Base {
			return outOfDate("%s was not composed from what %s holds now", dir, t.show(source.Path))
		}
	} else if source.String() != made.Base {
		return outOfDate("%s was composed from %s, but go.mod now asks for %s", dir, made.Base, source)
	}
	if made.Interfaces != interfaces {
		return outOfDate("%s has the %s interfaces, but go.mod records %s", dir, made.Interfaces, interfaces)
	}
	madeFor, err := release.Of(made.Release)
	if err != nil {
		return err
	}
	runtime, err := compose.Runtime(t.Sources, madeFor, interfaces)
	if err != nil {
		return err
	}
	if runtime.Digest() != made.Runtime {
		return outOfDate("%s was composed by another version of reinform", dir)
	}
	return nil
}

// checkStillSafe looks for types that came into the build after the scan. The
// compiler would not notice a wrapper that the added method goes around.
func (t *Tool) checkStillSafe(ctx context.Context, p *project.Project) error {
	found, err := scanAsItStands(ctx, p)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		t.say("the build was not scanned for new informer types: %v", err)
	case len(found.Hazards) > 0:
		return outOfDate("the extended interfaces are no longer safe for this build:%s", t.hazards(found))
	case len(found.Unread) > 0:
		t.say("these packages were not found, and not scanned for new informer types:%s", sample(found.Unread))
	}
	return nil
}

func outOfDate(format string, args ...any) error {
	return fmt.Errorf("%s\nrun `reinform swap`", fmt.Sprintf(format, args...))
}
