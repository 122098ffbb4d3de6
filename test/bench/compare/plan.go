package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A plan says which rows to measure, and how.
type plan struct {
	comparison, growth []section
	release            string
	short, docs        bool
	count              int
	deadline           time.Time // until which there may be more than count passes
}

func newPlan(o options) (plan, error) {
	p := plan{release: o.release, short: o.short, docs: o.docs, count: o.count, deadline: time.Now().Add(o.duration)}
	switch {
	case o.count < 1:
		return p, errors.New("-count must be at least 1")
	case o.docs && (o.short || o.release != "" || o.profile):
		return p, errors.New("-docs needs a full run on the default release: leave out -short, -release and -profile")
	case o.short:
		p.count = 1
	}
	pattern, err := regexp.Compile("(?i)" + o.rows)
	if err != nil {
		return p, fmt.Errorf("-rows: %w", err)
	}
	if !o.growth {
		p.comparison = p.choose(sections, pattern)
	}
	if o.growth || o.docs {
		p.growth = p.choose(growthSections, pattern)
	}
	if len(p.comparison)+len(p.growth) == 0 {
		return p, fmt.Errorf("-rows: %q matches no row, benchmark or heading", o.rows)
	}
	return p, nil
}

func (p plan) choose(all []section, pattern *regexp.Regexp) (chosen []section) {
	for _, s := range all {
		var rows []row
		for _, r := range s.rows {
			if p.short && needsServer(r.bench) || !slices.ContainsFunc([]string{r.work, r.bench, s.title}, pattern.MatchString) {
				continue
			}
			if p.release == "v0.38" && r.target.gainOnV38 > 0 {
				r.target.gain = r.target.gainOnV38
			}
			rows = append(rows, r)
		}
		if len(rows) > 0 {
			chosen = append(chosen, section{s.title, rows})
		}
	}
	return chosen
}

func needsServer(bench string) bool { return strings.HasPrefix(bench, serverPrefix) }

func measuresGrowth(bench string) bool {
	return strings.HasSuffix(bench, small) || strings.HasSuffix(bench, large)
}

// figures returns each figure that the rows need.
func (p plan) figures() (needed []figure) {
	for _, s := range p.comparison {
		for _, r := range s.rows {
			needed = append(needed, figure{r.bench, r.metric})
		}
	}
	for _, s := range p.growth {
		for _, r := range s.rows {
			needed = append(needed, figure{r.bench + small, r.metric}, figure{r.bench + large, r.metric})
		}
	}
	return needed
}

// benchmarks returns the name of each benchmark that the rows need, once.
func (p plan) benchmarks() (names []string) {
	for _, f := range p.figures() {
		if !slices.Contains(names, f.bench) {
			names = append(names, f.bench)
		}
	}
	return names
}

func (p plan) timed(bench string) bool {
	return slices.ContainsFunc(p.figures(), func(f figure) bool { return f.bench == bench && kindOf(f.metric).timed() })
}

// includes reports whether a pass, counted from 0, runs a benchmark whose last run took so long.
func (p plan) includes(pass int, bench string, took time.Duration) bool {
	switch {
	case !p.timed(bench): // These take long, and counts vary little.
		return pass == 0
	case pass < p.count:
		return true
	}
	return !measuresGrowth(bench) && time.Until(p.deadline) > took
}

func (p plan) benchtime(bench string) string {
	// A second round of a growth benchmark would find the first one's goroutines ready for reuse.
	if p.short || !p.timed(bench) || needsServer(bench) || measuresGrowth(bench) {
		return "1x"
	}
	return "200ms"
}

// flags returns the arguments that make a test binary run one benchmark.
func (p plan) flags(bench, benchtime string) []string {
	pattern := "^Benchmark" + strings.ReplaceAll(bench, "/", "$/^") + "$"
	return []string{"-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=" + benchtime, fmt.Sprint("-test.short=", p.short)}
}

// rawFile names an implementation's raw output. Each form has its own files, so
// that no other run changes what the docs were made from.
func (p plan) rawFile(impl implementation) string {
	name := impl.name + ".txt"
	switch {
	case p.docs:
		name = "docs-" + name
	case len(p.growth) > 0:
		name = "growth-" + name
	}
	if p.short {
		name = "short-" + name
	}
	return name
}

func (p plan) tables(all results) (tables []table) {
	if len(p.comparison) > 0 {
		tables = append(tables, comparisonTable(p.comparison, all, p.short))
	}
	if len(p.growth) > 0 {
		tables = append(tables, growthTable(p.growth, all))
	}
	return tables
}
