package main

import (
	"fmt"
	"testing"
)

func TestVerdictAndGate(t *testing.T) {
	for name, test := range map[string]struct {
		metric         string
		target         target
		upstream, ours float64
		want           verdict
		fails          bool
	}{
		"time on target":      {cpu, times(4), 400, 100, met, false},
		"time off target":     {cpu, times(4), 399, 100, missed, false},
		"elapsed off target":  {wall, times(4), 100, 400, missed, false},
		"delay off target":    {"p99-ns", times(4), 100, 400, missed, false},
		"a little slower":     {cpu, noWorse, 95, 100, withinNoise, false},
		"much slower":         {cpu, noWorse, 85, 100, missed, false},
		"higher rate":         {"ops/s", times(3), 100, 300, met, false},
		"lower rate":          {"ops/s", times(3), 300, 100, missed, false},
		"bytes on target":     {"held-B", times(25), 2500, 100, met, false},
		"bytes off target":    {"held-B", times(25), 2500, 101, missed, true},
		"no bytes at all":     {"held-B", times(25), 2500, 0, met, false},
		"bytes have no noise": {"held-B", noWorse, 95, 100, missed, true},
		"unsteady, near":      {"held-B", target{gain: 2, unsteady: true}, 190, 100, missed, false},
		"unsteady, far":       {"held-B", target{gain: 2, unsteady: true}, 170, 100, missed, true},
		"no target":           {"held-B", noTarget, 1, 100, nothingToMeet, false},
		"at the limit":        {"mallocs/op", atMost(2), 9, 2, met, false},
		"over the limit":      {"mallocs/op", atMost(2), 9, 2.01, missed, true},
		"one goroutine left":  {"goroutines", atMost(0), 2, 0.0002, missed, true},
		"peak over the limit": {"peak/steady", atMost(1.2), 2, 1.3, missed, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := row{"some work", "Work", test.metric, test.target}
			raw := func(value float64) string { return fmt.Sprintf("BenchmarkWork-2 1 %v %s\n", value, test.metric) }
			all := parsed(raw(test.upstream), raw(test.ours))
			if got := judge(r, all, false).verdict; got != test.want {
				t.Errorf("verdict %q, want %q", got, test.want)
			}
			if err := gate([]section{{rows: []row{r}}}, all); (err != nil) != test.fails {
				t.Errorf("gate returned %v", err)
			}
		})
	}
}

func TestShortFormJudgesOnlyCounts(t *testing.T) {
	all := parsed("BenchmarkWork 1 1 ns/op 1 held-B\n", "BenchmarkWork 1 9 ns/op 9 held-B\n")
	for metric, want := range map[string]verdict{wall: notJudged, "held-B": missed} {
		if got := judge(row{"", "Work", metric, times(2)}, all, true).verdict; got != want {
			t.Errorf("%s: verdict %q, want %q", metric, got, want)
		}
	}
}

func TestGateFailsOnAMissingFigure(t *testing.T) {
	const raw = "BenchmarkWork-2 1 5 ns/op\n"
	work := []section{{rows: []row{{"some work", "Work", wall, noWorse}}}}
	wantError(t, gate(work, parsed(raw, raw)), "")
	wantError(t, gate(work, parsed(raw, "")), "BenchmarkWork did not report ns/op")
	wantError(t, gate(work, parsed("", raw)), "BenchmarkWork did not report ns/op")
}
