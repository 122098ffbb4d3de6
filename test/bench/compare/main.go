// Compare builds the benchmarks for upstream and for reinform, runs them
// interleaved, each in a fresh process, and prints both figures, the gain and
// the target. Run it from the repository's root:
//
//	go run -C test ./bench/compare
//
// It fails if a benchmark fails or a count (allocations, bytes, goroutines)
// misses its target. A time that misses its target shows only in the table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

type options struct {
	rows, out, release                   string
	duration                             time.Duration
	count                                int
	short, growth, docs, reread, profile bool
}

func main() {
	var o options
	flag.StringVar(&o.rows, "rows", "", "measure only rows whose text, benchmark or heading matches this `regexp`")
	flag.StringVar(&o.out, "out", "", "`folder` for binaries, raw output and profiles (default reinform-test/bench in the user's cache)")
	flag.IntVar(&o.count, "count", 3, "runs of each timed benchmark")
	flag.DurationVar(&o.duration, "for", 0, "after -count runs, add more while the whole command stays within this time")
	flag.StringVar(&o.release, "release", "", "build on another release of client-go, such as v0.38")
	flag.BoolVar(&o.short, "short", false, "one run at a tenth of the size, judging only counts")
	flag.BoolVar(&o.growth, "growth", false, "measure the cost per unit at a small and at a large size")
	flag.BoolVar(&o.docs, "docs", false, "measure both tables and write them into the docs; with -rows, keep the other rows of the last such run")
	flag.BoolVar(&o.reread, "reread", false, "run nothing, and use the raw output of the last run")
	flag.BoolVar(&o.profile, "profile", false, "profile reinform on the one benchmark that -rows selects")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := fmt.Errorf("unexpected argument %q: select rows with -rows", flag.Arg(0))
	if flag.NArg() == 0 {
		err = compare(ctx, o, os.Stdout, os.Stderr)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func compare(ctx context.Context, o options, stdout, progress io.Writer) error {
	p, err := newPlan(o)
	if err != nil {
		return err
	}
	checkout, err := goCommand(ctx, nil, "list", "-m", "-f", "{{.Dir}}", library)
	if err != nil {
		return fmt.Errorf("run this inside the test module: %w", err)
	}
	dir, err := outputDir(o.out, o.release)
	if err != nil {
		return err
	}
	var failures error
	if !o.reread {
		s, err := prepare(ctx, p, checkout, dir, progress)
		if err != nil {
			return err
		}
		if o.profile {
			return errors.Join(profile(ctx, p, dir, s.env, stdout), s.stopServer())
		}
		var raw map[implementation]string
		raw, failures = interleave(ctx, p, progress, func(impl implementation, flags []string) (string, error) {
			return impl.run(ctx, dir, s.env, flags)
		})
		if failures = errors.Join(failures, s.stopServer()); ctx.Err() != nil {
			return failures
		}
		if err := save(p, dir, s.clientGo, raw); err != nil {
			return errors.Join(failures, err)
		}
	}

	all, err := reread(p, dir)
	if err != nil {
		return errors.Join(failures, err)
	}
	for _, t := range p.tables(all) {
		fmt.Fprint(stdout, "\n", t.text())
	}
	fmt.Fprintf(stdout, "\n%s\n", all.ours.method(p.figures()))
	if p.short {
		fmt.Fprintln(stdout, "Short form: most sizes are a tenth of those named, and times are not judged.")
	}
	fmt.Fprintf(stdout, "Raw output: %s %s\n", filepath.Join(dir, p.rawFile(upstream)), filepath.Join(dir, p.rawFile(ours)))
	if o.docs && failures == nil {
		failures = writeDocs(filepath.Join(checkout, "docs"), p, all)
	}
	return errors.Join(failures, gate(p.comparison, all))
}

// setup is what the runs of a plan need besides the two binaries.
type setup struct {
	clientGo   string
	env        []string
	stopServer func() error
}

// prepare builds both binaries, and starts the API server if a row needs it.
func prepare(ctx context.Context, p plan, checkout, dir string, progress io.Writer) (setup, error) {
	b, err := newBuilder(ctx, checkout, dir, p.release)
	if err != nil {
		return setup{}, err
	}
	for _, impl := range []implementation{upstream, ours} {
		fmt.Fprintln(progress, "building for", impl.name)
		if err := b.build(ctx, impl); err != nil {
			return setup{}, err
		}
	}
	if !slices.ContainsFunc(p.benchmarks(), needsServer) {
		return setup{b.clientGo, nil, func() error { return nil }}, nil
	}
	fmt.Fprintln(progress, "starting the API server")
	variable, stop, err := startServer(ctx)
	return setup{b.clientGo, []string{variable}, stop}, err
}

func outputDir(chosen, release string) (string, error) {
	if chosen == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		chosen = filepath.Join(cache, "reinform-test", "bench", filepath.Base(release))
	}
	dir, err := filepath.Abs(chosen)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o755)
}
