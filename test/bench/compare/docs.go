package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	pageFile  = "performance.md"
	chartFile = "performance.svg"
)

// writeDocs rewrites, in dir, each table in which the plan has a row, and the
// comparison's chart. It needs results for all the rows of such a table.
func writeDocs(dir string, p plan, all results) error {
	path := filepath.Join(dir, pageFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page := string(data)
	if len(p.comparison) > 0 {
		if page, err = spliceTable(page, "comparison", plan{comparison: sections}, all); err != nil {
			return fmt.Errorf("%s was not written: %w", path, err)
		}
	}
	if len(p.growth) > 0 {
		if page, err = spliceTable(page, "growth", plan{growth: growthSections}, all); err != nil {
			return fmt.Errorf("%s was not written: %w", path, err)
		}
	}
	if len(p.comparison) > 0 {
		if err := replaceFile(filepath.Join(dir, chartFile), chart(sections, all)); err != nil {
			return err
		}
	}
	return replaceFile(path, page)
}

// spliceTable puts a plan's one table between the markers of that name.
func spliceTable(page, name string, p plan, all results) (string, error) {
	for _, f := range p.figures() {
		if len(all.ours.values[f]) == 0 || len(all.upstream.values[f]) == 0 && !slices.Contains(oursOnly, f.bench) {
			return "", fmt.Errorf("Benchmark%s has no result for %s", f.bench, f.metric)
		}
	}
	return splice(page, name, all.ours.method(p.figures())+"\n\n"+p.tables(all)[0].markdown())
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
