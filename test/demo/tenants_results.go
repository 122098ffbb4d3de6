package main

import (
	"errors"
	"fmt"
	"io"
	"maps"

	"example.com/reinform/test/demo/report"
)

const notes = `
In every build, one controller in ten stops at its first widget, with any backlog
unread. A call to a stopped handler is one that begins after its context ended,
apart from the first, which may have been under way. A streamed reply is decoded
object by object and never held whole. Peak heap is sampled and includes garbage.
`

func (s *tenantScene) print(out io.Writer) {
	fmt.Fprintln(out, "\nScene 2: controllers that come and go on one informer")
	printTable(out, s.runs, []tableRow[*controllerRun]{
		{"controllers started and stopped", func(r *controllerRun) string { return fmt.Sprint(r.report.Controllers) }},
		{"relists", func(r *controllerRun) string { return fmt.Sprint(r.report.Lists - 1) }},
		{"goroutines left", func(r *controllerRun) string { return fmt.Sprint(r.report.GoroutinesLeft) }},
		{"calls to stopped handlers", func(r *controllerRun) string { return fmt.Sprint(r.report.StoppedCalls) }},
		{"largest reply, in objects", func(r *controllerRun) string {
			if r.report.Streamed {
				return fmt.Sprint(r.report.LargestReply, " (streamed)")
			}
			return fmt.Sprint(r.report.LargestReply)
		}},
		{"peak heap", func(r *controllerRun) string { return mebibytes(r.report.PeakHeap) }},
		{"objects cached", func(r *controllerRun) string { return completeness(r.report, s.onServer) }},
	})
	fmt.Fprint(out, notes)
}

// completeness counts the objects that are cached at the server's version.
func completeness(r report.Controller, onServer map[string]string) string {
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
func (s *tenantScene) judge() error {
	var errs []error
	for _, run := range s.runs {
		require := func(holds bool, otherwise string) {
			if !holds {
				errs = append(errs, fmt.Errorf("%s %s", run.name, otherwise))
			}
		}
		r := run.report
		require(r.Controllers == tenants, fmt.Sprintf("ran %d controllers", r.Controllers))
		require(r.Lists > 1, "never relisted")
		if run.build == swappedBuild {
			require(r.GoroutinesLeft <= 0, fmt.Sprintf("left %d goroutines", r.GoroutinesLeft))
			require(r.StoppedCalls == 0, fmt.Sprintf("made %d calls to stopped handlers", r.StoppedCalls))
			require(r.LargestReply <= pageSize, fmt.Sprintf("got a reply of %d objects, above its page size", r.LargestReply))
			require(maps.Equal(r.Cached, s.onServer), "cached "+completeness(r, s.onServer))
		}
	}
	return errors.Join(errs...)
}
