package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A plan says which rows to measure, and how.
type plan struct {
	sections      []section
	short, growth bool
	count         int
}

func newPlan(o options) (plan, error) {
	p := plan{short: o.short, growth: o.growth, count: o.count}
	switch {
	case o.count < 1:
		return p, errors.New("-count must be at least 1")
	case o.docs && (o.short || o.rows != "" || o.profile):
		return p, errors.New("-docs needs a whole run: leave out -short, -rows and -profile")
	case o.short:
		p.count = 1
	}
	pattern, err := regexp.Compile("(?i)" + o.rows)
	if err != nil {
		return p, fmt.Errorf("-rows: %w", err)
	}
	all := sections
	if o.growth {
		all = growthSections
	}
	for _, s := range all {
		s.rows = slices.DeleteFunc(slices.Clone(s.rows), func(r row) bool {
			return o.short && r.bench == serverBench || !pattern.MatchString(r.work) && !pattern.MatchString(r.bench)
		})
		if len(s.rows) > 0 {
			p.sections = append(p.sections, s)
		}
	}
	if len(p.sections) == 0 {
		return p, fmt.Errorf("-rows: %q matches no row and no benchmark", o.rows)
	}
	return p, nil
}

func (p plan) benchmarksOf(r row) []string {
	if p.growth {
		return []string{r.bench + scales[0], r.bench + scales[1]}
	}
	return []string{r.bench}
}

// benchmarks returns the name of each benchmark that the rows need, once.
func (p plan) benchmarks() []string {
	var names []string
	for _, s := range p.sections {
		for _, r := range s.rows {
			for _, name := range p.benchmarksOf(r) {
				if !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

func (p plan) rowsOf(bench string) []row {
	var rows []row
	for _, s := range p.sections {
		for _, r := range s.rows {
			if slices.Contains(p.benchmarksOf(r), bench) {
				rows = append(rows, r)
			}
		}
	}
	return rows
}

// effort returns how many processes run a benchmark, and the -benchtime of each.
func (p plan) effort(bench string) (runs int, benchtime string) {
	timed := slices.ContainsFunc(p.rowsOf(bench), func(r row) bool { return kindOf(r.metric).timed() })
	switch {
	case p.short || !timed || bench == serverBench: // These take long, and counts vary little.
		return min(p.count, 3), "1x"
	case p.growth: // A second round would find the first one's goroutines ready for reuse.
		return p.count, "1x"
	}
	return p.count, "200ms"
}

// flags returns the arguments that make a test binary run one benchmark.
func (p plan) flags(bench, benchtime string) []string {
	pattern := "^Benchmark" + strings.ReplaceAll(bench, "/", "$/^") + "$"
	return []string{"-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=" + benchtime, fmt.Sprint("-test.short=", p.short)}
}

// rawFile names an implementation's raw output. Each form has its own files.
func (p plan) rawFile(impl implementation) string {
	name := impl.name + ".txt"
	if p.growth {
		name = "growth-" + name
	}
	if p.short {
		name = "short-" + name
	}
	return name
}

func (p plan) table(all results) table {
	if p.growth {
		return growthTable(p.sections, all)
	}
	return comparisonTable(p.sections, all, p.short)
}
