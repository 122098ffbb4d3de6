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

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skip("this system does not allow links:", err)
	}
}

func TestWritingStaysInsideItsFolder(t *testing.T) {
	top := t.TempDir()
	dir, outside := filepath.Join(top, "d"), filepath.Join(top, "outside")
	mine := Tree{"notes.txt": []byte("mine")}
	must(t, Update(outside, nil, mine))
	must(t, os.Mkdir(dir, 0o777))
	link(t, outside, filepath.Join(dir, "folder"))
	for _, name := range []string{"../outside/notes.txt", "folder/notes.txt"} {
		if Update(dir, nil, Tree{name: nil}) == nil || Update(dir, Tree{name: nil}, nil) == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	if _, err := Stage(t.Context(), dir, nil, Tree{"../outside/notes.txt": nil}); err == nil {
		t.Error("a name outside the folder was staged")
	}
	link(t, filepath.Join(outside, "notes.txt"), filepath.Join(dir, "soft"))
	must(t, os.Link(filepath.Join(outside, "notes.txt"), filepath.Join(dir, "hard")))
	must(t, Update(dir, nil, Tree{"soft": nil, "hard": nil}))
	wantFiles(t, outside, mine)
}

func TestOneFolderUnderManyNames(t *testing.T) {
	top := t.TempDir()
	at := func(name string) string { return filepath.Join(top, name) }
	must(t, os.Mkdir(at("real"), 0o777))
	link(t, "real", at("alias"))
	link(t, "alias/missing", at("dangling"))
	link(t, "cycle/x", at("cycle"))
	for _, c := range []struct {
		dir, path      string
		same, contains bool
	}{
		{"real", "alias", true, true},
		{"alias", "real/a/b", false, true},
		{"real/missing", "dangling", true, true},
		{"dangling", "alias/missing/a", false, true},
		{"real", "really", false, false},
		{"alias/a", "real", false, false},
		{"real", "cycle", false, false},
	} {
		if same, contains := Same(at(c.dir), at(c.path)), Contains(at(c.dir), at(c.path)); same != c.same || contains != c.contains {
			t.Errorf("%+v: got %v and %v", c, same, contains)
		}
	}
}

func TestLockPlaceAdmitsOneAndLeavesNothing(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "a", "d")
	unlock, err := LockPlace(t.Context(), dir)
	must(t, err)
	impatient, cancel := context.WithTimeout(t.Context(), 2*lockPoll)
	defer cancel()
	if _, err := LockPlace(impatient, dir); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second lock gave %v", err)
	}
	unlock()
	if left, err := os.ReadDir(top); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}
