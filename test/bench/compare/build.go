package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const benchPackage = "example.com/reinform/test/bench"

type implementation struct {
	name   string
	prefix string // of the import paths of its cache and pager
}

var (
	upstream = implementation{"upstream", "k8s.io/client-go/tools/"}
	ours     = implementation{"reinform", "example.com/reinform/"}
)

func (impl implementation) binary(dir string) string { return filepath.Join(dir, impl.name+".test") }

// rewrite points a source file's imports at the implementation.
func (impl implementation) rewrite(source string) string {
	for _, name := range []string{"cache", "pager"} {
		source = strings.ReplaceAll(source, `"`+upstream.prefix+name+`"`, `"`+impl.prefix+name+`"`)
	}
	return source
}

// build compiles the benchmarks in sourceDir for the implementation, into dir.
func (impl implementation) build(ctx context.Context, sourceDir, dir string) error {
	overlayDir := filepath.Join(dir, impl.name+"-source")
	if err := os.MkdirAll(overlayDir, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(sourceDir)
	if err != nil {
		return err
	}
	replace := map[string]string{}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" {
			continue
		}
		from, to := filepath.Join(sourceDir, entry.Name()), filepath.Join(overlayDir, entry.Name())
		source, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		if err := os.WriteFile(to, []byte(impl.rewrite(string(source))), 0o644); err != nil {
			return err
		}
		replace[from] = to
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return err
	}
	overlayFile := filepath.Join(overlayDir, "overlay.json")
	if err := os.WriteFile(overlayFile, overlay, 0o644); err != nil {
		return err
	}
	_, err = goCommand(ctx, "test", "-c", "-vet=off", "-race=false", "-overlay", overlayFile, "-o", impl.binary(dir), benchPackage)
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
