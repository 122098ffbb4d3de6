package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/reinform/hack/apisurface"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

func report(ctx context.Context, out io.Writer, from, to upstream, patch bool) error {
	before, err := apisurface.Load(ctx, from.Dir, nil, publicPackages(from.files)...)
	if err != nil {
		return err
	}
	after, err := apisurface.Load(ctx, to.Dir, nil, publicPackages(to.files)...)
	if err != nil {
		return err
	}
	differences := apisurface.Compare(before, after)
	fmt.Fprintf(out, "API, %s to %s: %d differences\n", from.Version, to.Version, len(differences))
	for _, d := range differences {
		fmt.Fprintln(out, " ", d)
	}
	fmt.Fprintf(out, "\nFiles, %s to %s:\n", from.Version, to.Version)
	return diffFiles(ctx, out, watched(from.files), watched(to.files), patch)
}

// publicPackages finds the replaced packages, so that a new one shows too.
func publicPackages(files tree.Tree) []string {
	dirs := map[string]bool{}
	for name := range release.Sources(files) {
		if !strings.Contains(name, "/internal/") {
			dirs["./"+path.Dir(name)] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// watched returns the replaced files, and the feature gates that steer them.
func watched(files tree.Tree) tree.Tree {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		return !release.Replaced(name) && name != "features/known_features.go"
	})
	return files
}

// diffFiles has git count, and with patch show, the changed lines.
func diffFiles(ctx context.Context, out io.Writer, before, after tree.Tree, patch bool) error {
	scratch, err := os.MkdirTemp("", "upstreamdiff-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := errors.Join(tree.Update(filepath.Join(scratch, "old"), nil, before), tree.Update(filepath.Join(scratch, "new"), nil, after)); err != nil {
		return err
	}
	args := []string{"diff", "--no-index", "--no-ext-diff", "--no-color", "--no-prefix", "--stat=120"}
	if patch {
		args = append(args, "--patch")
	}
	cmd := exec.CommandContext(ctx, "git", append(args, "old", "new")...)
	cmd.Dir, cmd.Stderr = scratch, os.Stderr
	text, err := cmd.Output()
	if err == nil {
		text = []byte("  no differences\n")
	} else if cmd.ProcessState.ExitCode() != 1 {
		// Status 1 means that there are differences.
		return fmt.Errorf("git diff: %w", err)
	}
	_, err = out.Write(text)
	return err
}
