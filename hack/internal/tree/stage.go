package tree

import (
	"bytes"
	"context"
	"errors"
	"os"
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
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	if err := Sweep(dir); err != nil {
		return nil, err
	}
	staged := &Staged{dir}
	for name, data := range want {
		path := filepath.Join(beside(dir, "new"), filepath.FromSlash(name))
		err := errors.Join(context.Cause(ctx), os.MkdirAll(filepath.Dir(path), 0o777))
		if err == nil {
			old, had := have[name]
			if !had || !bytes.Equal(old, data) || os.Link(filepath.Join(dir, filepath.FromSlash(name)), path) != nil {
				err = os.WriteFile(path, data, 0o666)
			}
		}
		if err != nil {
			staged.Close()
			return nil, err
		}
	}
	return staged, nil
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
	if _, err := os.Lstat(dir); os.IsNotExist(err) {
		if err := os.Rename(beside(dir, "old"), dir); err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	return errors.Join(os.RemoveAll(beside(dir, "new")), os.RemoveAll(beside(dir, "old")))
}

// Remove takes dir away in one step, and then deletes its files.
func Remove(dir string) error {
	if err := Sweep(dir); err != nil {
		return err
	}
	if err := os.Rename(dir, beside(dir, "new")); err != nil && !os.IsNotExist(err) {
		return err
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
