package main

import (
	"strings"
	"unicode/utf8"
)

// A table is a header and lines of cells. A line of one cell is a heading.
type table [][]string

func comparisonTable(sections []section, all results, short bool) table {
	t := table{{"Work", "Upstream", "reinform", "Gain", "Target", "Met"}}
	for _, s := range sections {
		t = append(t, []string{s.title})
		for _, r := range s.rows {
			o := judge(r, all, short)
			gain := "–"
			if o.verdict != noResult {
				gain = formatGain(o.gain)
			}
			t = append(t, []string{
				r.work, cell(all.upstream, r.bench, r.metric), cell(all.ours, r.bench, r.metric),
				gain, r.target.format(o.kind), string(o.verdict),
			})
		}
	}
	return t
}

func growthTable(sections []section, all results) table {
	t := table{{"Work", "Upstream, small", "large", "Change", "reinform, small", "large", "Change"}}
	for _, s := range sections {
		t = append(t, []string{s.title})
		for _, r := range s.rows {
			line := []string{r.work}
			for _, side := range []samples{all.upstream, all.ours} {
				change := "–"
				from, haveSmall := side.median(r.bench+small, r.metric)
				if to, haveLarge := side.median(r.bench+large, r.metric); haveSmall && haveLarge {
					change = formatGain(to / from)
				}
				line = append(line, cell(side, r.bench+small, r.metric), cell(side, r.bench+large, r.metric), change)
			}
			t = append(t, line)
		}
	}
	return t
}

func cell(s samples, bench, metric string) string {
	value, found := s.median(bench, metric)
	if !found {
		return "–"
	}
	return kindOf(metric).format(value)
}

// text lays the table out for a terminal.
func (t table) text() string {
	widths := make([]int, len(t[0]))
	for _, line := range t {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var out strings.Builder
	for _, line := range t {
		if len(line) == 1 {
			out.WriteString("\n" + line[0] + "\n")
			continue
		}
		for i, cell := range line {
			padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
			if i == 0 {
				out.WriteString("  " + cell + padding)
			} else {
				out.WriteString("  " + padding + cell)
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}

func (t table) markdown() string {
	var out strings.Builder
	others := len(t[0]) - 1
	for i, line := range t {
		if len(line) == 1 {
			out.WriteString("| **" + line[0] + "** |" + strings.Repeat(" |", others) + "\n")
			continue
		}
		out.WriteString("| " + strings.Join(line, " | ") + " |\n")
		if i == 0 {
			out.WriteString("|---|" + strings.Repeat("--:|", others) + "\n")
		}
	}
	return out.String()
}
