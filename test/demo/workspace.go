package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

//go:embed controller operator report
var programSources embed.FS

const (
	library       = "example.com/reinform"
	programModule = library + "/test/demo"

	// The folders of the binaries.
	upstreamBuild = "upstream"
	swappedBuild  = "swapped"
	toolBuild     = "tool"
)

// workspace is the folder that holds all of the demo's files. Its path is the
// same each time, because Go's build cache is keyed by folder.
type workspace struct {
	dir      string
	checkout string
	lock     *flock.Flock
}

func workspaceDir() (string, error) {
	cacheDir, err := os.UserCacheDir()
	return filepath.Join(cacheDir, "reinform-test", "demo"), err
}

func openWorkspace(ctx context.Context) (*workspace, error) {
	checkout, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", library).Output()
	if err != nil {
		return nil, fmt.Errorf("find the checkout (run `go run -C test ./demo` at its top): %w", err)
	}
	dir, err := workspaceDir()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	w := &workspace{dir: dir, checkout: strings.TrimSpace(string(checkout)), lock: flock.New(dir + ".lock")}
	if free, err := w.lock.TryLock(); err == nil && !free {
		fmt.Println("Waiting for another run of the demo to end")
	}
	if _, err := w.lock.TryLockContext(ctx, time.Second); err != nil {
		return nil, err
	}
	// A run that was killed may have left files.
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(w.path("tmp"), 0o700)); err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

func (w *workspace) close() error {
	return errors.Join(os.RemoveAll(w.dir), w.lock.Unlock())
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) kubeconfig() string { return w.path("kubeconfig") }

func (w *workspace) binary(build, program string) string {
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	return filepath.Join(w.dir, build, program)
}

// buildUpstream gives the programs a module of their own, which knows nothing of
// reinform. It takes the test module's versions, whose packages are built already.
func (w *workspace) buildUpstream(ctx context.Context) error {
	module := w.path("module")
	if err := os.CopyFS(module, programSources); err != nil {
		return err
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(w.checkout, "test", name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(module, name), data, 0o644); err != nil {
			return err
		}
	}
	if err := w.run(ctx, module, "go", "mod", "edit", "-module", programModule, "-droprequire", library, "-dropreplace", library); err != nil {
		return err
	}
	return w.build(ctx, module, upstreamBuild, "./...")
}

func (w *workspace) swap(ctx context.Context) error {
	if err := w.build(ctx, w.checkout, toolBuild, "./hack/reinform"); err != nil {
		return err
	}
	return w.run(ctx, w.path("module"), w.binary(toolBuild, "reinform"), "swap")
}

func (w *workspace) buildSwapped(ctx context.Context) error {
	return w.build(ctx, w.path("module"), swappedBuild, "-tags=swapped", "./...")
}

func (w *workspace) build(ctx context.Context, dir, build string, args ...string) error {
	return w.run(ctx, dir, "go", append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", w.path(build) + string(filepath.Separator)}, args...)...)
}

// run keeps the program's temporary files in the workspace, since the go command
// does not remove them when it is interrupted.
func (w *workspace) run(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOTMPDIR="+w.path("tmp"), "TMPDIR="+w.path("tmp"))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
