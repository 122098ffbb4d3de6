package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"example.com/reinform/test/demo/report"
	"example.com/reinform/test/internal/corpus"
	"example.com/reinform/test/internal/embedded"
	"example.com/reinform/test/internal/workflows"
)

const (
	defaultWorkflows = 240
	runsPerTemplate  = 60
	sharingRun       = "swapped+share"
	shareVariable    = "REINFORM_SHARE_MEMORY"
)

// workflowScene is the first scene: what an unchanged controller pays for a
// cache of large custom resources, through its sync and one relist.
type workflowScene struct {
	count int
	runs  []*operatorRun
}

// operatorRun is one way to run the operator: a column of the table.
type operatorRun struct {
	process
	synced, relisted report.Operator
}

func newWorkflowScene(count int) *workflowScene {
	return &workflowScene{count: count, runs: []*operatorRun{
		{process: process{name: "upstream", build: upstreamBuild, explain: "the controller on client-go"}},
		{process: process{name: "swapped", build: swappedBuild, env: []string{shareVariable + "="}, explain: "the same source, after `reinform swap`"}},
		{process: process{name: sharingRun, build: swappedBuild, env: []string{shareVariable + "=true"}, explain: "the same binary, with " + shareVariable + "=true"}},
	}}
}

func (s *workflowScene) steps(d *demo) []step {
	return []step{
		{fmt.Sprintf("Scene 1: creating %d workflows", s.count), func(ctx context.Context) error {
			if _, err := workflows.Define(ctx, d.server.Client()); err != nil {
				return err
			}
			return workflows.Create(ctx, d.server.Config(), corpus.NewWorkflows(1, s.count, max(s.count/runsPerTemplate, 1)))
		}},
		{"Scene 1: syncing one controller in each build", func(ctx context.Context) error { return s.sync(ctx, d.work) }},
	}
}

// sync starts the builds in turn, so that none disturbs another's CPU time.
func (s *workflowScene) sync(ctx context.Context, w *workspace) error {
	for _, r := range s.runs {
		if err := r.start(ctx, w, "operator"); err != nil {
			return err
		}
		if err := r.awaitReport(ctx, &r.synced); err != nil {
			return err
		}
	}
	return nil
}

// afterRestart changes nothing: the relist alone is measured.
func (*workflowScene) afterRestart(context.Context, *embedded.Server) error { return nil }

func (s *workflowScene) collect(ctx context.Context) error {
	for _, r := range s.runs {
		if err := r.awaitReport(ctx, &r.relisted); err != nil {
			return err
		}
	}
	return nil
}

func (s *workflowScene) stop() {
	for _, r := range s.runs {
		r.stop()
	}
}

func (s *workflowScene) print(out io.Writer) {
	fmt.Fprintf(out, "\nScene 1: one unchanged controller with one handler, and %d workflows\n", s.count)
	printTable(out, s.runs, []tableRow[*operatorRun]{
		{"CPU to sync", func(r *operatorRun) string { return seconds(r.synced.CPU) }},
		{"live heap", func(r *operatorRun) string { return mebibytes(r.synced.LiveHeap) }},
		{"peak resident memory", func(r *operatorRun) string { return mebibytes(r.synced.PeakResident) }},
		{"CPU to relist", func(r *operatorRun) string { return seconds(r.relisted.CPU) }},
		{"live heap after that", func(r *operatorRun) string { return mebibytes(r.relisted.LiveHeap) }},
		{"peak resident memory by then", func(r *operatorRun) string { return mebibytes(r.relisted.PeakResident) }},
	})
}

// judge holds every build to upstream's cache, and sharing to its saving once the
// workflows outweigh the rest of the heap.
func (s *workflowScene) judge() error {
	var errs []error
	upstream := s.runs[0]
	for _, r := range s.runs {
		require := func(holds bool, otherwise string) {
			if !holds {
				errs = append(errs, fmt.Errorf("%s %s", r.name, otherwise))
			}
		}
		require(len(r.synced.Cached) == s.count, fmt.Sprintf("synced with %d of %d workflows", len(r.synced.Cached), s.count))
		if r.name == sharingRun && s.count >= defaultWorkflows {
			require(2*r.synced.LiveHeap <= upstream.synced.LiveHeap, "holds more than half of upstream's heap")
		}
		require(maps.Equal(r.relisted.Cached, upstream.synced.Cached), "ended with other workflows than upstream began with")
	}
	return errors.Join(errs...)
}

func seconds(d time.Duration) string {
	if d == 0 {
		return notMeasured
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}
