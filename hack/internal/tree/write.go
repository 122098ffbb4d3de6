package tree

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
)

// WriteFile replaces a file in one step. It writes through a link, and an
// existing file keeps its mode.
func WriteFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	next := beside(path, "new")
	defer os.Remove(next)
	_ = os.Remove(next)
	file, err := os.OpenFile(next, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if info, statErr := os.Stat(path); statErr == nil {
		err = errors.Join(err, file.Chmod(info.Mode().Perm()))
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(next, path)
}

// Update turns dir, which holds have, into want, file by file. It is for
// folders that must stay where they are, such as a git checkout.
func Update(dir string, have, want Tree) error {
	for name := range have {
		if _, kept := want[name]; !kept {
			path := filepath.Join(dir, filepath.FromSlash(name))
			if err := os.Remove(path); err != nil {
				return err
			}
			RemoveEmptyParents(dir, path)
		}
	}
	for name, data := range want {
		old, had := have[name]
		if had && bytes.Equal(old, data) {
			continue
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
