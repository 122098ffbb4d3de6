package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// processLimit ends a benchmark that hangs. It leaves time to build the API server.
const processLimit = 10 * time.Minute

// run runs the benchmarks that flags select, in a new process.
func (impl implementation) run(ctx context.Context, dir string, flags []string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, processLimit, fmt.Errorf("not done after %v", processLimit))
	defer cancel()
	out, err := output(exec.CommandContext(ctx, impl.binary(dir), flags...))
	if err != nil {
		return "", errors.Join(context.Cause(ctx), err)
	}
	return impl.accept(out)
}

// accept checks that output comes from this implementation and holds a result.
func (impl implementation) accept(out string) (string, error) {
	want := "# measuring " + impl.reflector
	first, rest, _ := strings.Cut(out, "\n")
	if first != want {
		return "", fmt.Errorf("the binary says %q, want %q", first, want)
	}
	if !strings.Contains(rest, "\nBenchmark") {
		return "", errors.New("no benchmark has this name")
	}
	return rest, nil
}

// interleave runs each benchmark on both implementations, one right after the
// other and swapping the order on each pass, so that drift in the machine's
// speed falls on both. It goes on after a failure, and returns what passed.
func interleave(ctx context.Context, p plan, progress io.Writer, run func(implementation, []string) (string, error)) (map[implementation]string, error) {
	raw := map[implementation]string{}
	var failures []error
	order := []implementation{upstream, ours}
	for pass := range p.count {
		for _, bench := range p.benchmarks() {
			runs, benchtime := p.effort(bench)
			if pass >= runs {
				continue
			}
			began := time.Now()
			for _, impl := range order {
				if impl == upstream && bench == tooLargeForUpstream {
					continue
				}
				out, err := run(impl, p.flags(bench, benchtime))
				if ctx.Err() != nil {
					return raw, context.Cause(ctx)
				}
				if err != nil {
					failures = append(failures, fmt.Errorf("Benchmark%s on %s: %w", bench, impl.name, err))
				}
				raw[impl] += out
			}
			fmt.Fprintf(progress, "run %d of %d: %s (%.1f s)\n", pass+1, p.count, bench, time.Since(began).Seconds())
		}
		slices.Reverse(order)
	}
	return raw, errors.Join(failures...)
}

// save writes the raw output into dir, under a header that says how it was taken.
func save(p plan, dir, clientGo string, raw map[implementation]string) error {
	header := fmt.Sprintf("go: %s\nclient-go: %s\ncores: %d\nruns: %d\n", runtime.Version(), clientGo, runtime.GOMAXPROCS(0), p.count)
	for _, impl := range []implementation{upstream, ours} {
		if err := replaceFile(filepath.Join(dir, p.rawFile(impl)), header+raw[impl]); err != nil {
			return err
		}
	}
	return nil
}

// load reads what save wrote.
func load(p plan, dir string) (results, error) {
	read := func(impl implementation) (samples, error) {
		file, err := os.Open(filepath.Join(dir, p.rawFile(impl)))
		if err != nil {
			return samples{}, err
		}
		defer file.Close()
		return parse(file, file.Name())
	}
	theirs, errTheirs := read(upstream)
	mine, errMine := read(ours)
	return results{theirs, mine}, errors.Join(errTheirs, errMine)
}

// profile runs one benchmark of ours under the profilers, and prints the top of the CPU profile.
func profile(ctx context.Context, p plan, dir string, stdout io.Writer) error {
	names := p.benchmarks()
	if p.growth {
		names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, scales[0]) })
	}
	if len(names) != 1 {
		return fmt.Errorf("-profile needs -rows to select one benchmark, not %d: %s", len(names), strings.Join(names, " "))
	}
	cpuFile, memFile := filepath.Join(dir, "cpu.prof"), filepath.Join(dir, "mem.prof")
	out, err := ours.run(ctx, dir, append(p.flags(names[0], "5s"), "-test.cpuprofile="+cpuFile, "-test.memprofile="+memFile))
	if err != nil {
		return err
	}
	top, err := goCommand(ctx, "tool", "pprof", "-top", "-nodecount=30", cpuFile)
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "%s\n%s\n\nProfiles: %s %s\n", out, top, cpuFile, memFile)
	return nil
}
