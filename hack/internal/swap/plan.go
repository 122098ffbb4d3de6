package swap

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/mod/module"

	"example.com/reinform/hack/internal/base"
	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

// plan is one copy and the projects that will build with it, which all have the
// same base. Working it out changes nothing; it lives for one command.
type plan struct {
	// projects is empty for a compose that has no build to look at.
	projects []*project.Project
	from     *base.Base
	dir      string
	// nested says that the copy lies among a project's own files.
	nested bool

	// These are set by [Tool.prepare].
	target   *compose.Copy
	record   directive.Record
	composed *compose.Composed
}

// group makes a plan for each base that the projects have, and gives it a folder.
func (t *Tool) group(ctx context.Context, projects []*project.Project, options Options) ([]*plan, error) {
	var plans []*plan
	bySource := map[module.Version]*plan{}
	for _, p := range projects {
		source, err := p.Source()
		if err == nil && bySource[source] == nil {
			bySource[source] = &plan{nested: true}
			plans = append(plans, bySource[source])
			bySource[source].from, err = loadBase(ctx, p)
		}
		if err != nil && options.All {
			err = fmt.Errorf("%s: %w\nto leave it as it is, pass -except %s", t.show(p.Files()[0].Path), err, t.show(p.Root()))
		}
		if err != nil {
			return nil, err
		}
		bySource[source].projects = append(bySource[source].projects, p)
	}

	taken := func(dir string) bool {
		return dir == "" || slices.ContainsFunc(plans, func(pl *plan) bool { return tree.Same(pl.dir, dir) })
	}
	if options.Dir != "" {
		plans[0].dir = t.abs(options.Dir)
	}
	for _, pl := range plans {
		for _, p := range pl.projects {
			if dir, _ := p.Swap(); pl.dir == "" && !taken(dir) {
				pl.dir = dir
			}
		}
	}
	for _, pl := range plans {
		usual := defaultDir(pl.projects[0])
		for dir, n := usual, 2; pl.dir == ""; dir, n = fmt.Sprint(usual, "-", n), n+1 {
			if !taken(dir) {
				pl.dir = dir
			}
		}
	}
	return plans, nil
}

func defaultDir(p *project.Project) string {
	return filepath.Join(cmp.Or(p.Current, p.Work).Dir(), DefaultDir)
}

func loadBase(ctx context.Context, p *project.Project) (*base.Base, error) {
	source, err := p.Source()
	if err != nil {
		return nil, err
	}
	borrowed, err := p.Lend()
	if err != nil {
		return nil, err
	}
	return base.Load(ctx, source, p.Required(release.ClientGo), borrowed)
}

// prepare settles the plan's choices and composes its copy in memory, or
// refuses. The folder must be locked. own are the projects that this command
// will point at the right copy itself.
func (t *Tool) prepare(ctx context.Context, pl *plan, own []*project.Project, options Options) error {
	if pl.from.Files[compose.ManifestName] != nil {
		return fmt.Errorf("%s was itself composed by reinform: use it as it is, or drop the directive that names it and start from its base", pl.from.Source)
	}
	var err error
	if pl.target, err = openTarget(pl); err != nil {
		return err
	}
	sharers, err := t.sharers(ctx, pl, own)
	if err != nil {
		return err
	}
	pl.record = remembered(pl, sharers)
	options.override(&pl.record)
	if pl.record.Auto {
		narrow := slices.ContainsFunc(sharers, func(s sharer) bool { return s.record.Interfaces == compose.Upstream })
		if pl.record.Interfaces, err = t.chooseInterfaces(ctx, pl, narrow); err != nil {
			return err
		}
	}
	if err := t.agreeWith(sharers, pl); err != nil {
		return err
	}
	return t.composeFor(ctx, pl, options.DiscardBaseChanges, compose.Options{
		Interfaces: pl.record.Interfaces,
		Decoder:    decoderOf(pl.record),
		KeepTests:  pl.record.KeepTests,
		Nested:     pl.nested,
		Users:      distantUsers(pl, own),
	})
}

// remembered returns the choices of earlier runs. Where projects differ, the
// one that breaks no build wins.
func remembered(pl *plan, sharers []sharer) directive.Record {
	record := directive.Record{}
	if pl.from.Source.Version != "" {
		record.Base, record.Sum, record.GoModSum = pl.from.Source, pl.from.Sum, pl.from.GoModSum
	}
	var earlier []directive.Record
	for _, p := range pl.projects {
		if dir, old := p.Swap(); dir != "" {
			earlier = append(earlier, old)
		}
	}
	if made := pl.target.Manifest; len(pl.projects) == 0 && made != nil {
		// The consumers of a fork rely on what it has.
		earlier = append(earlier, directive.Record{Interfaces: made.Interfaces, StockDecoder: made.Decoder == compose.Stock, KeepTests: made.KeepTests})
	}
	for _, old := range earlier {
		record.StockDecoder, record.KeepTests = record.StockDecoder || old.StockDecoder, record.KeepTests || old.KeepTests
		record.Auto = record.Auto || old.Auto
		if !old.Auto && record.Interfaces != compose.Upstream {
			record.Interfaces = old.Interfaces
		}
	}
	record.Auto = record.Interfaces != compose.Upstream && (record.Auto || len(earlier) < max(1, len(pl.projects)))
	if len(earlier) == 0 && len(sharers) > 0 {
		record.StockDecoder, record.KeepTests = sharers[0].record.StockDecoder, sharers[0].record.KeepTests
	}
	return record
}

// override puts the flags that were given in the place of remembered choices.
func (o Options) override(record *directive.Record) {
	if o.Interfaces != "" {
		record.Interfaces, record.Auto = o.Interfaces, o.Interfaces == Auto
	}
	if o.Decoder != "" {
		record.StockDecoder = o.Decoder == compose.Stock
	}
	if o.KeepTests != nil {
		record.KeepTests = *o.KeepTests
	}
}

func decoderOf(record directive.Record) string {
	if record.StockDecoder {
		return compose.Stock
	}
	return compose.Fast
}

// describe says what a copy is, for the line that reports success.
func describe(made *compose.Manifest, base string) string {
	decoder := compose.Stock
	if made.Patched {
		decoder = compose.Fast
	}
	return fmt.Sprintf("%s with reinform's tools/cache and tools/pager (%s interfaces, %s decoder)", base, made.Interfaces, decoder)
}
