// Package gocmd runs the user's go command.
package gocmd

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Go says where and how the go command runs.
type Go struct {
	Dir string
	// Env is added to the process's environment.
	Env []string
	// Flags stand in for any -mod flag in GOFLAGS.
	Flags []string
	// Overlay gives the go command other contents for files, by absolute path.
	Overlay map[string][]byte
}

// UserFlags returns the user's GOFLAGS, from the environment or from `go env -w`.
func UserFlags() []string { return slices.Clone(userFlags()) }

var userFlags = sync.OnceValue(func() []string {
	cmd := exec.Command("go", "env", "GOFLAGS")
	cmd.Dir, cmd.Env = os.TempDir(), append(os.Environ(), "GOTOOLCHAIN=local", "GOWORK=off")
	out, err := cmd.Output()
	if err != nil {
		// A go command that cannot run says so where it is needed.
		return strings.Fields(os.Getenv("GOFLAGS"))
	}
	return strings.Fields(string(out))
})

// Run returns the command's standard output, also when it fails.
func (g Go) Run(ctx context.Context, args ...string) ([]byte, error) {
	flags := slices.DeleteFunc(UserFlags(), func(flag string) bool {
		return strings.HasPrefix(strings.TrimLeft(flag, "-"), "mod=")
	})
	flags = append(flags, g.Flags...)
	if len(g.Overlay) > 0 {
		scratch, err := os.MkdirTemp("", "reinform-overlay-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		index, err := writeOverlay(scratch, g.Overlay)
		if err != nil {
			return nil, err
		}
		flags = append(flags, `"-overlay=`+index+`"`)
	}

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = g.Dir, &stdout, &stderr
	// With an empty GOFLAGS, the go command would take that of `go env -w` again.
	cmd.Env = append(append(cmd.Environ(), g.Env...), "GOFLAGS= "+strings.Join(flags, " "))
	err := cmd.Run()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		err = fmt.Errorf("go %s: %w\n%s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.Bytes(), err
}

func writeOverlay(scratch string, files map[string][]byte) (string, error) {
	standIns := map[string]string{}
	for path, data := range files {
		standIns[path] = filepath.Join(scratch, strconv.Itoa(len(standIns)))
		if err := os.WriteFile(standIns[path], data, 0o600); err != nil {
			return "", err
		}
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{standIns})
	if err != nil {
		return "", err
	}
	index := filepath.Join(scratch, "overlay.json")
	return index, os.WriteFile(index, data, 0o600)
}
