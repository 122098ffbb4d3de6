//go:build unix

package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"k8s.io/apimachinery/pkg/util/wait"
)

func TestCtrlC(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "demo")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for name, step := range map[string]string{"while building": "[2/10]", "while running": "[7/10]"} {
		t.Run(name, func(t *testing.T) { interruptAt(t, binary, step) })
	}
}

func interruptAt(t *testing.T, binary, step string) {
	temp := t.TempDir()
	output, stdout := io.Pipe()
	cmd := exec.CommandContext(t.Context(), binary)
	cmd.Env = append(cmd.Environ(), "TMPDIR="+temp)
	cmd.Stdout, cmd.Stderr = stdout, stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = stdout.CloseWithError(cmd.Wait()) }()
	group := -cmd.Process.Pid

	var seen strings.Builder
	for !strings.Contains(seen.String(), step) {
		if _, err := io.CopyN(&seen, output, 1); err != nil {
			t.Fatalf("the demo ended before %s: %v\n%s", step, err, &seen)
		}
	}
	// Any moment must do, but a later one finds the step's programs running.
	time.Sleep(500 * time.Millisecond)
	// A terminal signals the whole process group.
	if err := syscall.Kill(group, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	var exit *exec.ExitError
	if _, err := io.Copy(&seen, output); !errors.As(err, &exit) || exit.ExitCode() != 130 {
		t.Errorf("the demo ended with %v, want status 130\n%s", err, &seen)
	}

	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("temporary files left: %v %v", left, err)
	}
	dir, err := workspaceDir()
	if err != nil {
		t.Fatal(err)
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil { // keeps out another run's workspace
		t.Fatal(err)
	}
	defer lock.Close()
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s is still there: %v", dir, err)
	}
	err = wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		return errors.Is(syscall.Kill(group, 0), syscall.ESRCH), nil
	})
	if err != nil {
		t.Errorf("processes are left in the demo's group: %v", err)
	}
}
