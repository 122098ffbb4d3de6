package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"text/tabwriter"

	"example.com/reinform/test/demo/controller/report"
)

const notes = `
In every build, one controller in ten stops at its first widget, with any backlog
unread. A call to a stopped handler is one that begins after its context ended,
apart from the first, which may have been under way. A streamed reply is decoded
object by object and never held whole. Peak heap is sampled and includes garbage.
`

func printResults(out io.Writer, builds []*build, onServer map[string]string) {
	fmt.Fprintln(out)
	for _, b := range builds {
		fmt.Fprintf(out, "%-16s %s\n", b.name, b.explain)
	}
	fmt.Fprintln(out)

	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	row := func(title string, cell func(*build) string) {
		fmt.Fprint(table, title)
		for _, b := range builds {
			fmt.Fprint(table, "\t", cell(b))
		}
		fmt.Fprintln(table)
	}
	row("", func(b *build) string { return b.name })
	row("controllers started and stopped", func(b *build) string { return fmt.Sprint(b.report.Controllers) })
	row("relists", func(b *build) string { return fmt.Sprint(b.report.Lists - 1) })
	row("goroutines left", func(b *build) string { return fmt.Sprint(b.report.GoroutinesLeft) })
	row("calls to stopped handlers", func(b *build) string { return fmt.Sprint(b.report.StoppedCalls) })
	row("largest reply, in objects", func(b *build) string {
		if b.report.Streamed {
			return fmt.Sprint(b.report.LargestReply, " (streamed)")
		}
		return fmt.Sprint(b.report.LargestReply)
	})
	row("peak heap", func(b *build) string { return fmt.Sprintf("%.0f MiB", float64(b.report.PeakHeap)/(1<<20)) })
	row("objects cached", func(b *build) string { return completeness(b.report, onServer) })
	_ = table.Flush()
	fmt.Fprint(out, notes)
}

// completeness counts the objects that are cached at the server's version.
func completeness(r report.Report, onServer map[string]string) string {
	current := 0
	for key, version := range r.Cached {
		if onServer[key] == version {
			current++
		}
	}
	text := fmt.Sprintf("%d of %d", current, len(onServer))
	if stale := len(r.Cached) - current; stale > 0 {
		text += fmt.Sprintf(", and %d stale", stale)
	}
	return text
}

// judge holds every build to the scenario, and reinform's to its promises.
func judge(builds []*build, onServer map[string]string) error {
	var errs []error
	for _, b := range builds {
		require := func(holds bool, otherwise string) {
			if !holds {
				errs = append(errs, fmt.Errorf("%s %s", b.name, otherwise))
			}
		}
		r := b.report
		require(r.Controllers == tenants, fmt.Sprintf("ran %d controllers", r.Controllers))
		require(r.Lists > 1, "never relisted")
		if b.binary == swappedBinary {
			require(r.GoroutinesLeft <= 0, fmt.Sprintf("left %d goroutines", r.GoroutinesLeft))
			require(r.StoppedCalls == 0, fmt.Sprintf("made %d calls to stopped handlers", r.StoppedCalls))
			require(r.LargestReply <= pageSize, fmt.Sprintf("got a reply of %d objects, above its page size", r.LargestReply))
			require(maps.Equal(r.Cached, onServer), "cached "+completeness(r, onServer))
		}
	}
	return errors.Join(errs...)
}
