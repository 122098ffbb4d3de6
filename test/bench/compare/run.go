package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// processLimit ends a benchmark that hangs.
const processLimit = 5 * time.Minute

// run runs the benchmarks that flags select, in a new process.
func (impl implementation) run(ctx context.Context, dir string, env, flags []string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, processLimit, fmt.Errorf("not done after %v", processLimit))
	defer cancel()
	out, err := output(exec.CommandContext(ctx, impl.binary(dir), flags...), env)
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
// speed falls on both. It goes on without a benchmark that fails, and returns what passed.
func interleave(ctx context.Context, p plan, progress io.Writer, run func(implementation, []string) (string, error)) (map[implementation]string, error) {
	raw := map[implementation]string{}
	var failures []error
	order := []implementation{upstream, ours}
	took, failed := map[string]time.Duration{}, map[string]bool{}
	for pass, ran := 0, true; ran; pass++ {
		ran = false
		for _, bench := range p.benchmarks() {
			if failed[bench] || !p.includes(pass, bench, took[bench]) {
				continue
			}
			began := time.Now()
			for _, impl := range order {
				if impl == upstream && slices.Contains(oursOnly, bench) {
					continue
				}
				out, err := run(impl, p.flags(bench, p.benchtime(bench)))
				if ctx.Err() != nil {
					return raw, context.Cause(ctx)
				}
				if err != nil {
					failed[bench] = true
					failures = append(failures, fmt.Errorf("Benchmark%s on %s: %w", bench, impl.name, err))
				}
				raw[impl] += out
			}
			ran, took[bench] = true, time.Since(began)
			fmt.Fprintf(progress, "pass %d: %s (%.1f s)\n", pass+1, bench, took[bench].Seconds())
		}
		slices.Reverse(order)
	}
	return raw, errors.Join(failures...)
}

// profile runs one benchmark of ours under the profilers, and prints the top of the CPU profile.
func profile(ctx context.Context, p plan, dir string, env []string, stdout io.Writer) error {
	names := slices.DeleteFunc(p.benchmarks(), func(name string) bool { return strings.HasSuffix(name, small) })
	if len(names) != 1 {
		return fmt.Errorf("-profile needs -rows to select one benchmark, not %d: %s", len(names), strings.Join(names, " "))
	}
	cpuFile, memFile := filepath.Join(dir, "cpu.prof"), filepath.Join(dir, "mem.prof")
	out, err := ours.run(ctx, dir, env, append(p.flags(names[0], "5s"), "-test.cpuprofile="+cpuFile, "-test.memprofile="+memFile))
	if err != nil {
		return err
	}
	top, err := goCommand(ctx, nil, "tool", "pprof", "-top", "-nodecount=30", cpuFile)
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "%s\n%s\n\nProfiles: %s %s\n", out, top, cpuFile, memFile)
	return nil
}
