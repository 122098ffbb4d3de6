package tree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFiles(t *testing.T, dir string, want Tree) {
	t.Helper()
	got, err := Read(dir)
	must(t, err)
	if got.Digest() != want.Digest() {
		t.Fatalf("%s holds %q, want %q", dir, got, want)
	}
}

func TestStagingShowsNothingUntilCommitted(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "d")
	old := Tree{"same": []byte("1"), "sub/changed": []byte("2"), "gone": nil}
	next := Tree{"same": []byte("1"), "sub/changed": []byte("3"), "new": nil}
	must(t, Update(dir, nil, old))
	before, err := os.Stat(filepath.Join(dir, "same"))
	must(t, err)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Stage(cancelled, dir, old, next); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	staged, err := Stage(t.Context(), dir, old, next)
	must(t, err)
	wantFiles(t, dir, old)
	must(t, staged.Commit())
	staged.Close()

	wantFiles(t, top, Tree{"d/same": []byte("1"), "d/sub/changed": []byte("3"), "d/new": nil})
	after, err := os.Stat(filepath.Join(dir, "same"))
	must(t, err)
	if !os.SameFile(before, after) {
		t.Error("an unchanged file was written again")
	}
}

func TestSweepMendsAHalfDoneCommit(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "d")
	must(t, Update(beside(dir, "old"), nil, Tree{"f": []byte("old")}))
	must(t, Update(beside(dir, "new"), nil, Tree{"f": []byte("new")}))
	must(t, Sweep(dir))
	wantFiles(t, top, Tree{"d/f": []byte("old")})
}

func TestWriteFileGoesThroughALink(t *testing.T) {
	top := t.TempDir()
	must(t, Update(top, nil, Tree{"real": []byte("old")}))
	if err := os.Symlink("real", filepath.Join(top, "link")); err != nil {
		t.Skip("this system does not allow links:", err)
	}
	must(t, WriteFile(filepath.Join(top, "link"), []byte("new")))
	wantFiles(t, top, Tree{"real": []byte("new"), "link": []byte("new")})
}
