package tree

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Real returns an absolute path without links, also if its end does not exist yet.
func Real(path string) string {
	// A cycle of links is returned as it is, and fails where the path is used.
	for range 40 {
		existing, rest := path, ""
		for !exists(existing) && existing != filepath.Dir(existing) {
			existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
		}
		if resolved, err := filepath.EvalSymlinks(existing); err == nil {
			return filepath.Join(resolved, rest)
		} else if !os.IsNotExist(err) {
			break
		}
		// existing is a link to something that is missing.
		target, linkErr := os.Readlink(existing)
		parent, parentErr := filepath.EvalSymlinks(filepath.Dir(existing))
		if linkErr != nil || parentErr != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(parent, target)
		}
		path = filepath.Join(target, rest)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Within reports whether path is spelled as dir or as something below it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Same reports whether two paths name one folder, however they are spelled.
func Same(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	if firstErr == nil && secondErr == nil {
		return os.SameFile(first, second)
	}
	return Real(a) == Real(b)
}

// Contains reports whether path is dir or lies below it, however they are spelled.
func Contains(dir, path string) bool {
	for path = Real(path); !Same(dir, path); path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// IsLocal reports whether a slash-separated name stays inside its folder, and
// outside that folder's .git.
func IsLocal(name string) bool {
	local, err := filepath.Localize(name)
	return err == nil && name != "." && !Within(gitDir, local)
}

// Irregular lists what lies below dir and is neither a file nor a folder, such as links.
func Irregular(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == gitDir && entry.IsDir():
			return fs.SkipDir
		case name != gitDir && !entry.IsDir() && !entry.Type().IsRegular():
			names = append(names, name)
		}
		return nil
	})
	return names, err
}
