package tree

import (
	"bytes"
	"errors"
	"os"
	"path"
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
// folders that must stay where they are, such as a git checkout. No name and no
// link leads it out of dir.
func Update(dir string, have, want Tree) error {
	root, err := openRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name := range have {
		if _, kept := want[name]; kept {
			continue
		}
		if err := root.Remove(name); err != nil {
			return err
		}
		for parent := path.Dir(name); parent != "." && root.Remove(parent) == nil; {
			parent = path.Dir(parent)
		}
	}
	for name, data := range want {
		if old, had := have[name]; had && bytes.Equal(old, data) {
			continue
		}
		// Writing in place would also change the file under its other names.
		if err := root.Remove(name); err != nil && !os.IsNotExist(err) {
			return err
		}
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(name, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func openRoot(dir string) (*os.Root, error) {
	if err := os.MkdirAll(Real(dir), 0o777); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}
