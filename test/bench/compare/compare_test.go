package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed(upstreamRaw, ourRaw string) results {
	return results{must(parse(strings.NewReader(upstreamRaw), "upstream")), must(parse(strings.NewReader(ourRaw), "ours"))}
}

// wantError fails unless err holds want, or is nil where want is empty.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if got := fmt.Sprint(err); want == "" && err != nil || !strings.Contains(got, want) {
		t.Errorf("got error %q, want %q", got, want)
	}
}

// invent returns raw output in which every figure of the plan has one value.
func invent(p plan, value float64) string {
	var raw strings.Builder
	for _, f := range p.figures() {
		fmt.Fprintf(&raw, "Benchmark%s-2 1 %v %s\n", f.bench, value, f.metric)
	}
	return raw.String()
}

func TestCommandPrintsTheTableAndFailsOnACount(t *testing.T) {
	o := options{rows: "idle handler", out: t.TempDir(), count: 1, short: true, reread: true}
	for goroutines, want := range map[int]string{0: "", 1: "Goroutines per idle handler: 1 against upstream's 2, and the target is none"} {
		wantError(t, save(must(newPlan(o)), o.out, "v0.1.2", map[implementation]string{
			upstream: "BenchmarkIdleHandler-2 1 25000 held-B 2 goroutines\n",
			ours:     fmt.Sprintf("BenchmarkIdleHandler-2 1 250 held-B %d goroutines\n", goroutines),
		}), "")
		var out strings.Builder
		wantError(t, compare(t.Context(), o, &out, io.Discard), want)
		if got := strings.Join(strings.Fields(out.String()), " "); !strings.Contains(got, "idle handler 25 KB 250 B 100× 20× yes") || !strings.Contains(got, "v0.1.2") {
			t.Errorf("printed:\n%s", &out)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]options{
		"-count must be":     {},
		"missing closing":    {count: 1, rows: "("},
		"matches no row":     {count: 1, rows: "no such work"},
		"needs a full run":   {count: 1, docs: true, short: true},
		"leave out -short, ": {count: 1, docs: true, release: "v0.38"},
	} {
		_, err := newPlan(o)
		wantError(t, err, want)
	}
	wantError(t, profile(t.Context(), must(newPlan(options{count: 1, rows: "FIFO"})), t.TempDir(), nil, io.Discard), "one benchmark, not 3")
}

func TestShortFormKeepsEveryCount(t *testing.T) {
	short := must(newPlan(options{count: 1, short: true}))
	for _, s := range sections {
		for _, r := range s.rows {
			if kept := slices.Contains(short.figures(), figure{r.bench, r.metric}); !kept && !kindOf(r.metric).timed() {
				t.Errorf("the short form lacks %q", r.work)
			}
		}
	}
}

func TestInterleaveAlternatesAndGoesOnAfterAFailure(t *testing.T) {
	p := must(newPlan(options{count: 4, rows: "^(Update/handlers=1|IdleHandler)$"}))
	var calls []string
	raw, err := interleave(t.Context(), p, io.Discard, func(impl implementation, flags []string) (string, error) {
		calls = append(calls, impl.name+" "+strings.TrimPrefix(flags[1], "-test.bench="))
		if len(calls) == 8 {
			return "", errors.New("lost an event")
		}
		return fmt.Sprint(len(calls), " "), nil
	})
	wantError(t, err, "BenchmarkUpdate/handlers=1 on reinform: lost an event")
	const timed, counted = " ^BenchmarkUpdate$/^handlers=1$", " ^BenchmarkIdleHandler$"
	// A count is taken once, and a benchmark that has failed is left out.
	want := []string{
		"upstream" + timed, "reinform" + timed, "upstream" + counted, "reinform" + counted,
		"reinform" + timed, "upstream" + timed,
		"upstream" + timed, "reinform" + timed,
	}
	if !slices.Equal(calls, want) || raw[upstream] != "1 3 6 7 " || raw[ours] != "2 4 5 " {
		t.Errorf("calls %q, output %v", calls, raw)
	}
}

func TestInterleaveAddsPassesWhileTheyFit(t *testing.T) {
	for duration, want := range map[time.Duration]int{0: 4, 5 * time.Second: 4, 9 * time.Second: 8} {
		synctest.Test(t, func(t *testing.T) {
			calls := 0
			p := must(newPlan(options{count: 2, duration: duration, rows: "^Queue/FIFO$"}))
			_, err := interleave(t.Context(), p, io.Discard, func(implementation, []string) (string, error) {
				calls++
				time.Sleep(time.Second)
				return "", nil
			})
			if err != nil || calls != want {
				t.Errorf("-for %v: %d runs of a second and error %v, want %d", duration, calls, err, want)
			}
		})
	}
}

func TestOnlyARunForTheDocsKeepsOtherRows(t *testing.T) {
	dir := t.TempDir()
	measure := func(o options, value float64) results {
		p := must(newPlan(o))
		wantError(t, save(p, dir, "v0.1.2", map[implementation]string{upstream: invent(p, value), ours: invent(p, value)}), "")
		return must(reread(p, dir))
	}
	again, other := figure{"Update/handlers=1", cpu}, figure{"Update/handlers=10", cpu}
	measure(options{count: 1, docs: true}, 1)
	measure(options{count: 1}, 2)
	if got := measure(options{count: 1, rows: "^Update/handlers=1$"}, 3).ours.values; got[other] != nil {
		t.Errorf("a plain run kept %v", got[other])
	}
	got := measure(options{count: 1, docs: true, rows: "^Update/handlers=1$"}, 4).ours.values
	if !slices.Equal(got[again], []float64{4}) || !slices.Equal(got[other], []float64{1}) {
		t.Errorf("the row measured again has %v, want [4], and another has %v, want [1]", got[again], got[other])
	}
}

func TestV38HasItsOwnTargets(t *testing.T) {
	for release, want := range map[string]float64{"": 5, "v0.38": 3.5} {
		p := must(newPlan(options{count: 1, release: release, rows: "JSONUpdate/pods"}))
		if got := p.comparison[0].rows[0].target.gain; got != want {
			t.Errorf("release %q: target %v, want %v", release, got, want)
		}
	}
}

func TestInterleaveStopsWhenInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	_, err := interleave(ctx, must(newPlan(options{count: 2})), io.Discard, func(implementation, []string) (string, error) {
		calls++
		cancel()
		return "", nil
	})
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("error %v after %d calls", err, calls)
	}
}

func TestOutputOfTheWrongBinaryIsRefused(t *testing.T) {
	const banner = "# measuring k8s.io/client-go/tools/cache\ngoos: linux\n"
	_, err := upstream.accept(banner + "BenchmarkList-2 1 5 ns/op\n")
	wantError(t, err, "")
	_, err = ours.accept(banner + "BenchmarkList-2 1 5 ns/op\n")
	wantError(t, err, `want "# measuring k8s.io/client-go/tools/cache/reflector`)
	_, err = upstream.accept(banner + "PASS\n")
	wantError(t, err, "no benchmark has this name")
}
