package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	library      = "example.com/reinform"
	benchPackage = library + "/test/bench"
)

type implementation struct {
	name      string
	reflector string // the package that declares cache.Reflector
}

var (
	upstream = implementation{"upstream", "k8s.io/client-go/tools/cache"}
	ours     = implementation{"reinform", "k8s.io/client-go/tools/cache/reflector"}
)

func (impl implementation) binary(dir string) string { return filepath.Join(dir, impl.name+".test") }

// build compiles the benchmarks into dir. Ours is swapped as a user's program
// is, by a replace directive, which goes into a copy of the test module's go.mod.
func (impl implementation) build(ctx context.Context, checkout, dir string) error {
	modFile := filepath.Join(dir, impl.name+".mod")
	for _, extension := range []string{".mod", ".sum"} {
		data, err := os.ReadFile(filepath.Join(checkout, "test", "go"+extension))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, impl.name+extension), data, 0o644); err != nil {
			return err
		}
	}
	args := []string{"test", "-c", "-vet=off", "-race=false", "-modfile", modFile, "-o", impl.binary(dir)}
	if impl == ours {
		composed := filepath.Join(dir, "client-go")
		if _, err := goCommand(ctx, "run", "-C", checkout, "./hack/reinform", "compose", "-dir", composed); err != nil {
			return err
		}
		if _, err := goCommand(ctx, "mod", "edit", "-replace", "k8s.io/client-go="+composed, modFile); err != nil {
			return err
		}
		args = append(args, "-tags=swapped")
	}
	_, err := goCommand(ctx, append(args, benchPackage)...)
	return err
}

func goCommand(ctx context.Context, args ...string) (string, error) {
	out, err := output(exec.CommandContext(ctx, "go", args...))
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(out), nil
}

// output returns a command's standard output, or an error with all that it printed.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w\n%s%s", err, stdout, &stderr)
	}
	return string(stdout), nil
}
