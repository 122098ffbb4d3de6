package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// built is the binary's path once this process has brought it up to date.
var built struct {
	sync.Mutex
	path string
}

// Build compiles the server into the user's cache folder, unless it is up to
// date there, and returns its path. The first build on a machine takes minutes.
// Start calls it; call it first only to keep that time out of a deadline.
func Build(ctx context.Context) (string, error) {
	built.Lock()
	defer built.Unlock()
	if built.path != "" {
		return built.path, nil
	}
	cacheDir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cacheDir, "reinform-test", "apiserver", "apiserver")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := compile(ctx, path); err != nil {
		return "", fmt.Errorf("build the API server: %w", err)
	}
	built.path = path
	return path, nil
}

func compile(ctx context.Context, path string) (err error) {
	// The go command works beside its output, so that the finished binary
	// arrives by a rename and an interrupted build leaves nothing elsewhere.
	work := path + ".work"
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work), lock.Unlock()) }()
	if err := os.MkdirAll(work, 0o755); err != nil {
		return err
	}

	_, thisFile, _, _ := runtime.Caller(0)
	cmd := exec.CommandContext(ctx, "go", "build", "-race=false", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "example.com/reinform/test/apiserver")
	if filepath.IsAbs(thisFile) {
		cmd.Dir = filepath.Dir(thisFile)
	}
	cmd.Env = append(cmd.Environ(), "GOTMPDIR="+work)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", errors.Join(err, ctx.Err()), output)
	}
	return nil
}
