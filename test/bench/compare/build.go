package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"example.com/reinform/test/internal/swapped"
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

// A builder compiles the benchmarks for one release of client-go.
type builder struct {
	checkout, dir string
	modFile       string // the release's requirements, which builds use in a copy
	clientGo      string // its version
}

func newBuilder(ctx context.Context, checkout, dir, release string) (builder, error) {
	b := builder{checkout: checkout, dir: dir, modFile: filepath.Join(checkout, "test", "go.mod")}
	if release != "" {
		b.modFile = filepath.Join(checkout, "test", "releases", release+".mod")
		if _, err := os.Stat(b.modFile); err != nil {
			return b, fmt.Errorf("-release: %w", err)
		}
	}
	var err error
	b.clientGo, err = goCommand(ctx, swapped.Toolchain(release+"."),
		"list", "-modfile", b.modFile, "-m", "-f", "{{(or .Replace .).Version}}", "k8s.io/client-go")
	return b, err
}

// build compiles an implementation's binary. Ours is swapped as a user's program
// is, by a replace directive that names a composed client-go.
func (b builder) build(ctx context.Context, impl implementation) error {
	for _, extension := range []string{".mod", ".sum"} {
		data, err := os.ReadFile(strings.TrimSuffix(b.modFile, ".mod") + extension)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(b.dir, impl.name+extension), data, 0o644); err != nil {
			return err
		}
	}
	modFile, toolchain := filepath.Join(b.dir, impl.name+".mod"), swapped.Toolchain(b.clientGo)
	args := []string{"test", "-c", "-vet=off", "-race=false", "-mod=mod", "-modfile", modFile, "-o", impl.binary(b.dir)}
	if impl == ours {
		tool, composed := filepath.Join(b.dir, "reinform"), filepath.Join(b.dir, "client-go")
		if _, err := goCommand(ctx, nil, "build", "-C", b.checkout, "-buildvcs=false", "-o", tool, "./hack/reinform"); err != nil {
			return err
		}
		if _, err := output(exec.CommandContext(ctx, tool, "compose", "-base", b.clientGo, "-dir", composed), toolchain); err != nil {
			return fmt.Errorf("reinform compose: %w", err)
		}
		if _, err := goCommand(ctx, toolchain, "mod", "edit", "-replace", "k8s.io/client-go="+composed, modFile); err != nil {
			return err
		}
		args = append(args, "-tags=swapped")
	}
	_, err := goCommand(ctx, toolchain, append(args, benchPackage)...)
	return err
}

func goCommand(ctx context.Context, env []string, args ...string) (string, error) {
	out, err := output(exec.CommandContext(ctx, "go", args...), env)
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(out), nil
}

// output runs a command with env added to its environment. It returns the
// standard output, or an error with all that the command printed.
func output(cmd *exec.Cmd, env []string) (string, error) {
	cmd.Env = append(cmd.Environ(), env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w\n%s%s", err, stdout, &stderr)
	}
	return string(stdout), nil
}
