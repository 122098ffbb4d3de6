package swap

import (
	"context"
	"fmt"

	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/vendoring"
)

// Check fails unless each project builds with a copy that is whole and current.
// It writes nothing, and does not download the base.
func (t *Tool) Check(ctx context.Context, options Options) error {
	var held locks
	defer held.release()
	projects, err := t.open(ctx, options, &held)
	if err != nil {
		return err
	}
	return t.each(ctx, projects, func(p *project.Project) error {
		err := t.check(ctx, p)
		t.nameUnswapped(p)
		return err
	})
}

// copyInUse returns the copy that a project builds with, or says why there is none.
func (t *Tool) copyInUse(p *project.Project) (*compose.Copy, error) {
	dir, record := p.Swap()
	if dir == "" {
		return nil, outOfDate(p, "%s is not swapped", t.show(p.Files()[0].Path))
	}
	switch effective, err := p.Effective(); {
	case err != nil:
		return nil, outOfDate(p, "%v", err)
	case p.InEffect():
	case effective.Path == release.ClientGo && record.Base.Path == release.ClientGo && effective != record.Base:
		return nil, outOfDate(p, "the build has fallen back to upstream: %s was composed from %s, but go.mod now asks for %s", t.show(dir), record.Base, effective)
	default:
		return nil, outOfDate(p, "the build uses %s, and not the copy in %s", effective, t.show(dir))
	}
	target, err := compose.Open(dir)
	if err == nil && target.Manifest == nil {
		err = outOfDate(p, "the composed copy %s is missing", t.show(dir))
	}
	return target, err
}

func (t *Tool) check(ctx context.Context, p *project.Project) error {
	target, err := t.copyInUse(p)
	if err != nil {
		return err
	}
	dir, record := p.Swap()
	if edited := target.Edited(); len(edited) > 0 && len(target.Edits()) == 0 {
		return outOfDate(p, "the composed copy %s was edited, or an ignore rule kept these files out of the repository:%s", t.show(dir), sample(edited))
	} else if len(edited) > 0 {
		return outOfDate(p, "the composed copy %s was edited:%s", t.show(dir), sample(edited))
	}
	if err := t.checkCurrent(ctx, p, target, record); err != nil {
		return err
	}
	if err := t.checkVendor(p, target); err != nil {
		return err
	}
	if record.Auto && record.Interfaces == compose.Extended {
		if err := t.checkStillSafe(ctx, p); err != nil {
			return err
		}
	}
	t.say("ok: %s%s is %s", t.label(p), t.show(dir), describe(target.Manifest, target.Manifest.Base))
	t.warnOfIgnored(ctx, dir, target.Files)
	return nil
}

// checkVendor fails if the project builds from a vendor folder that has other code than the copy.
func (t *Tool) checkVendor(p *project.Project, target *compose.Copy) error {
	vendor := vendoring.Dir(p)
	if vendor == "" {
		return nil
	}
	stale, err := vendoring.Stale(vendor, target.Files, true)
	if len(stale) > 0 {
		return outOfDate(p, "%s differs from the composed copy:%s", t.show(vendor), sample(stale))
	}
	return err
}

// checkCurrent compares what the copy was made from with what it would be now.
func (t *Tool) checkCurrent(ctx context.Context, p *project.Project, target *compose.Copy, record directive.Record) error {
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
			return outOfDate(p, "%s was not composed from what %s holds now", dir, t.show(source.Path))
		}
	} else if source.String() != made.Base {
		return outOfDate(p, "%s was composed from %s, but go.mod now asks for %s", dir, made.Base, source)
	}
	if made.Interfaces != record.Interfaces {
		return outOfDate(p, "%s has the %s interfaces, but go.mod records %s", dir, made.Interfaces, record.Interfaces)
	}
	if made.Decoder != decoderOf(record) || made.KeepTests != record.KeepTests {
		return outOfDate(p, "%s was composed with another -decoder or -keep-tests than go.mod records", dir)
	}
	madeFor, err := release.Of(made.Release)
	if err != nil {
		return err
	}
	runtime, err := compose.Runtime(t.Sources, madeFor, record.Interfaces)
	if err != nil {
		return err
	}
	if runtime.Digest() != made.Runtime || made.Format != compose.Format {
		return outOfDate(p, "%s was composed by another version of reinform", dir)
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
		return outOfDate(p, "the extended interfaces are no longer safe for this build:%s", t.hazards(found))
	case len(found.Unread) > 0:
		t.say("these packages were not found, and not scanned for new informer types:%s", sample(found.Unread))
	}
	return nil
}

func outOfDate(p *project.Project, format string, args ...any) error {
	command := "reinform swap"
	if p.Whole {
		command += " -all"
	}
	return fmt.Errorf("%s\nrun `%s`", fmt.Sprintf(format, args...), command)
}
