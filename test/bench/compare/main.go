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
	"syscall"
)

type options struct {
	rows, out                            string
	count                                int
	short, growth, docs, reread, profile bool
}

func main() {
	var o options
	flag.StringVar(&o.rows, "rows", "", "measure only rows whose text or benchmark matches this `regexp`")
	flag.StringVar(&o.out, "out", "", "`folder` for binaries, raw output and profiles (default reinform-test/bench in the user's cache)")
	flag.IntVar(&o.count, "count", 3, "runs of each timed benchmark")
	flag.BoolVar(&o.short, "short", false, "one run at a tenth of the size, judging only counts")
	flag.BoolVar(&o.growth, "growth", false, "measure the cost per unit at one and at ten times the size")
	flag.BoolVar(&o.docs, "docs", false, "write the table and the chart into the docs")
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
	checkout, err := goCommand(ctx, "list", "-m", "-f", "{{.Dir}}", library)
	if err != nil {
		return fmt.Errorf("run this inside the test module: %w", err)
	}
	dir, err := outputDir(o.out)
	if err != nil {
		return err
	}
	if o.profile {
		if err := ours.build(ctx, checkout, dir); err != nil {
			return err
		}
		return profile(ctx, p, dir, stdout)
	}

	var failures error
	if !o.reread {
		clientGo, err := goCommand(ctx, "list", "-m", "-f", "{{.Version}}", "k8s.io/client-go")
		if err != nil {
			return err
		}
		for _, impl := range []implementation{upstream, ours} {
			fmt.Fprintln(progress, "building for", impl.name)
			if err := impl.build(ctx, checkout, dir); err != nil {
				return err
			}
		}
		var raw map[implementation]string
		raw, failures = interleave(ctx, p, progress, func(impl implementation, flags []string) (string, error) {
			return impl.run(ctx, dir, flags)
		})
		if ctx.Err() != nil {
			return failures
		}
		if err := save(p, dir, clientGo, raw); err != nil {
			return err
		}
	}

	all, err := load(p, dir)
	if err != nil {
		return errors.Join(failures, err)
	}
	fmt.Fprintf(stdout, "\n%s\n%s\n", p.table(all).text(), all.ours.machine())
	if p.short {
		fmt.Fprintln(stdout, "Short form: most sizes are a tenth of those named, and times are not judged.")
	}
	fmt.Fprintf(stdout, "Raw output: %s %s\n", filepath.Join(dir, p.rawFile(upstream)), filepath.Join(dir, p.rawFile(ours)))
	if o.docs && failures == nil {
		failures = writeDocs(filepath.Join(checkout, "docs"), p, all)
	}
	if p.growth {
		return failures
	}
	return errors.Join(failures, gate(p.sections, all))
}

func outputDir(chosen string) (string, error) {
	if chosen == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		chosen = filepath.Join(cache, "reinform-test", "bench")
	}
	dir, err := filepath.Abs(chosen)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o755)
}
