package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	pageFile  = "performance.md"
	chartFile = "performance.svg"
)

// writeDocs puts the measured tables, and the comparison's chart, into dir.
func writeDocs(dir string, p plan, all results) error {
	for _, bench := range p.benchmarks() {
		for _, r := range p.rowsOf(bench) {
			_, haveUpstream := all.upstream.median(bench, r.metric)
			if _, haveOurs := all.ours.median(bench, r.metric); !haveOurs || !haveUpstream && bench != tooLargeForUpstream {
				return fmt.Errorf("the docs were not written: Benchmark%s has no result for %q", bench, r.work)
			}
		}
	}
	path := filepath.Join(dir, pageFile)
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	name, body := "growth", all.ours.machine()+"\n\n"+p.table(all).markdown()
	if !p.growth {
		name, body = "comparison", body+"\n![The table's gains as bars]("+chartFile+")\n"
	}
	updated, err := splice(string(page), name, body)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if !p.growth {
		if err := replaceFile(filepath.Join(dir, chartFile), chart(p.sections, all)); err != nil {
			return err
		}
	}
	return replaceFile(path, updated)
}

// splice replaces what stands between a pair of markers.
func splice(page, name, body string) (string, error) {
	begin, end := "<!-- begin "+name+" -->", "<!-- end "+name+" -->"
	before, rest, _ := strings.Cut(page, begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("no %s followed by %s", begin, end)
	}
	return before + begin + "\n" + body + "\n" + end + after, nil
}

// replaceFile never leaves path half written.
func replaceFile(path, content string) error {
	if err := os.WriteFile(path+".new", []byte(content), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
