package main

import (
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var (
	someRows = []section{{"Add & delete", []row{
		{"Fast", "Work/n=1", cpu, times(4)},
		{"Slow <b>", "Work/n=1", "ops/s", noWorse},
		{"Lean", "Work/n=1", "goroutines", atMost(0)},
		{"Broken", "Other", cpu, noWorse},
	}}}
	someResults = parsed(`
BenchmarkWork/n=1-2 1 90000 cpu-ns/op 2000 ops/s 2 goroutines
BenchmarkWork/n=1-2 1 4300 cpu-ns/op
BenchmarkWork/n=1-2 1 4000 cpu-ns/op
BenchmarkOther-2 1 2500000000 cpu-ns/op`, `
BenchmarkWork/n=1-2 1 40 cpu-ns/op 200 ops/s 0 goroutines
BenchmarkWork/n=1-2 1 46 cpu-ns/op`)
)

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestComparisonTable(t *testing.T) {
	table := comparisonTable(someRows, someResults, false)
	wantText(t, "\n"+table.markdown(), `
| Work | Upstream | reinform | Gain | Target | Met |
|---|--:|--:|--:|--:|--:|
| **Add & delete** | | | | | |
| Fast | 4.3 µs | 43 ns | 100× | 4× | yes |
| Slow <b> | 2k/s | 200/s | 0.1× | no worse | NO |
| Lean | 2 | 0 | – | none | yes |
| Broken | 2.5 s | – | – | no worse | NO RESULT |
`)
	wantText(t, "\n"+table[:3].text(), `
  Work          Upstream  reinform  Gain  Target  Met

Add & delete
  Fast            4.3 µs     43 ns  100×      4×  yes
`)
}

func TestGrowthTable(t *testing.T) {
	table := growthTable([]section{{"Things", []row{{work: "Bytes", bench: "Grow", metric: "held-B"}}}}, parsed(
		"BenchmarkGrow/small-2 1 999999 held-B\n",
		"BenchmarkGrow/small-2 1 200 held-B\nBenchmarkGrow/large-2 1 246.8 held-B\n"))
	wantText(t, strings.Join(table[2], "|"), "Bytes|1 MB|–|–|200 B|247 B|1.23×")
}

func TestChartBarsAreLogarithmic(t *testing.T) {
	var svg struct {
		Rects []struct {
			X     float64 `xml:"x,attr"`
			Width string  `xml:"width,attr"`
			Fill  string  `xml:"fill,attr"`
		} `xml:"rect"`
	}
	wantError(t, xml.Unmarshal([]byte(chart(someRows, someResults)), &svg), "")
	if len(svg.Rects) != 3 {
		t.Fatalf("got %d rectangles, want the background and two bars", len(svg.Rects))
	}
	// The axis runs from 0.1× to 100×: three decades of 150 pixels.
	fast, slow := svg.Rects[1], svg.Rects[2]
	if fast.Width != "300.0" || slow.Width != "150.0" || math.Abs(fast.X-slow.X-150) > 0.1 || fast.Fill == slow.Fill {
		t.Errorf("bars %+v and %+v", fast, slow)
	}
}

func TestWriteDocs(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, pageFile)
	page := func() string { return string(must(os.ReadFile(path))) }
	original := must(os.ReadFile(filepath.Join("..", "..", "..", "docs", pageFile)))
	wantError(t, os.WriteFile(path, original, 0o644), "")

	for _, growth := range []bool{false, true} {
		p := must(newPlan(options{count: 1, growth: growth}))
		before := page()
		wantError(t, writeDocs(dir, p, parsed(invent(p, 777), "")), "has no result")
		wantText(t, page(), before)

		all := parsed(invent(p, 777), "cpu: Abacus\n"+invent(p, 7))
		wantError(t, writeDocs(dir, p, all), "")
		written := page()
		if !strings.Contains(written, p.tables(all)[0].markdown()) || !strings.Contains(written, "Measured on Abacus") {
			t.Errorf("the page lacks the table or the hardware:\n%s", written)
		}
		wantError(t, writeDocs(dir, p, all), "")
		wantText(t, page(), written)
	}
	if svg := must(os.ReadFile(filepath.Join(dir, chartFile))); !strings.Contains(string(svg), ">111×<") {
		t.Errorf("the chart lacks the gain:\n%s", svg)
	}
}

func TestSplice(t *testing.T) {
	wantText(t, must(splice("a\n<!-- begin x -->old<!-- end x -->\nb", "x", "new\n")), "a\n<!-- begin x -->\nnew\n\n<!-- end x -->\nb")
	for _, page := range []string{"", "<!-- begin x -->", "<!-- end x --><!-- begin x -->"} {
		_, err := splice(page, "x", "new")
		wantError(t, err, "no <!-- begin x --> followed by")
	}
}
