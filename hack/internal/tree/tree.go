// Package tree reads folders into memory and writes them back, so that nobody
// finds a folder or a file half written.
package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// gitDir belongs to the folder's owner. It is never read, written or removed.
const gitDir = ".git"

// Tree holds the contents of files, by slash-separated relative path.
type Tree map[string][]byte

// Read returns the files below dir, following links to files. A folder that
// does not exist has none.
func Read(dir string) (Tree, error) {
	files := Tree{}
	if _, err := os.Stat(dir); os.IsNotExist(err) {
		return files, nil
	}
	root := os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == gitDir && entry.IsDir():
			return fs.SkipDir
		case name == gitDir || entry.IsDir():
			return nil
		}
		if !entry.Type().IsRegular() {
			// The go command does not follow links to folders either.
			if info, err := fs.Stat(root, name); err != nil || !info.Mode().IsRegular() {
				return nil
			}
		}
		files[name], err = fs.ReadFile(root, name)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", dir, err)
	}
	return files, nil
}

// Names returns the paths in order.
func (t Tree) Names() []string { return slices.Sorted(maps.Keys(t)) }

// Digest identifies the paths and their contents.
func (t Tree) Digest() string {
	var list []byte
	for _, name := range t.Names() {
		list = fmt.Appendf(list, "%s %q\n", Hash(t[name]), name)
	}
	return Hash(list)
}

// Hash returns the first 128 bits of data's SHA-256, in hex.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// IsRepository reports whether dir is the top of a git checkout.
func IsRepository(dir string) bool { return exists(filepath.Join(dir, gitDir)) }

// Differences lists the paths whose [Hash] is not the one in hashes, those
// that only one side has included.
func (t Tree) Differences(hashes map[string]string) []string {
	var names []string
	for name, data := range t {
		if Hash(data) != hashes[name] {
			names = append(names, name)
		}
	}
	for name := range hashes {
		if _, ok := t[name]; !ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
