package tree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
)

// Staged is the next state of a folder, complete and waiting beside it.
type Staged struct{ dir string }

// beside names a scratch path next to path. The go command ignores it, and the
// next run clears it if this one is killed.
func beside(path, role string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".reinform-"+role)
}

// Stage prepares to turn dir, which holds have, into want. Files that stay the
// same are linked, so they keep their identity, mode and times.
func Stage(ctx context.Context, dir string, have, want Tree) (*Staged, error) {
	dir = Real(dir)
	if err := Sweep(dir); err != nil {
		return nil, err
	}
	staged := &Staged{dir}
	if err := staged.fill(ctx, have, want); err != nil {
		staged.Close()
		return nil, err
	}
	return staged, nil
}

func (s *Staged) fill(ctx context.Context, have, want Tree) error {
	next := beside(s.dir, "new")
	root, err := openRoot(next)
	if err != nil {
		return err
	}
	defer root.Close()
	made := map[string]bool{}
	for name, data := range want {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !IsLocal(name) {
			return fmt.Errorf("%q is not a path inside %s", name, s.dir)
		}
		if parent := path.Dir(name); !made[parent] {
			made[parent] = true
			if err := root.MkdirAll(parent, 0o777); err != nil {
				return err
			}
		}
		if old, had := have[name]; had && bytes.Equal(old, data) && os.Link(filepath.Join(s.dir, name), filepath.Join(next, name)) == nil {
			continue
		}
		if err := root.WriteFile(name, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Commit puts the staged folder in place: in one step where the file system
// can exchange two folders, and otherwise in two renames.
func (s *Staged) Commit() error {
	next, old := beside(s.dir, "new"), beside(s.dir, "old")
	if exchange(next, s.dir) == nil {
		return nil
	}
	if err := os.Rename(s.dir, old); err != nil && !os.IsNotExist(err) {
		return err
	}
	if err := os.Rename(next, s.dir); err != nil {
		_ = os.Rename(old, s.dir)
		return err
	}
	return nil
}

// Close removes what staging or committing left over.
func (s *Staged) Close() { _ = Sweep(s.dir) }

// Sweep clears the scratch folders of dir. If a run was killed between the two
// renames of a commit, it first puts the earlier folder back.
func Sweep(dir string) error {
	dir = Real(dir)
	if _, err := os.Lstat(dir); os.IsNotExist(err) {
		if err := os.Rename(beside(dir, "old"), dir); err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	return errors.Join(os.RemoveAll(beside(dir, "new")), os.RemoveAll(beside(dir, "old")))
}

// Remove takes dir away in one step, and then deletes its files. If dir is a
// link, it stays, and leads to an empty folder.
func Remove(dir string) error {
	_, notLink := os.Readlink(dir)
	dir = Real(dir)
	if err := Sweep(dir); err != nil {
		return err
	}
	if err := os.Rename(dir, beside(dir, "new")); err != nil && !os.IsNotExist(err) {
		return err
	}
	if notLink == nil {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	return Sweep(dir)
}

// RemoveEmptyParents removes the empty folders between root and path.
func RemoveEmptyParents(root, path string) {
	for dir := filepath.Dir(path); dir != root && Within(root, dir); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			return
		}
	}
}
