package compose

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"example.com/reinform/hack/internal/tree"
)

const (
	// ManifestName is the file that marks a folder as composed by the tool.
	ManifestName = "REINFORM.json"
	// Format is the version of the manifest that this tool writes, and the
	// newest that it reads.
	Format = 1
)

// Manifest says what a composed module was made from. It is a stored format,
// defined in docs/swapping.md.
type Manifest struct {
	Format     int               `json:"format"`
	Base       string            `json:"base"`
	Sum        string            `json:"sum,omitempty"`
	Release    string            `json:"release"`
	Interfaces string            `json:"interfaces"`
	Runtime    string            `json:"runtime"`
	Files      map[string]string `json:"files"`
}

// Copy is a folder that holds a composed module, or nothing yet.
type Copy struct {
	Dir   string
	Files tree.Tree
	// Manifest is nil if the folder is missing or empty.
	Manifest *Manifest
}

// ForeignError is the error for a folder that holds something else.
type ForeignError struct{ Dir string }

func (e *ForeignError) Error() string {
	return fmt.Sprintf("%s exists and reinform did not make it (it has no %s): move it away, or name another folder with -dir", e.Dir, ManifestName)
}

// Open reads a folder, and refuses one that the tool did not make.
func Open(dir string) (*Copy, error) {
	c := &Copy{Dir: dir}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, &ForeignError{dir}
	}
	path := filepath.Join(dir, ManifestName)
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		entries, err := os.ReadDir(dir)
		if err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		if len(entries) > 1 || (len(entries) == 1 && !tree.IsRepository(dir)) {
			return nil, &ForeignError{dir}
		}
		return c, nil
	}
	if err != nil {
		return nil, err
	}

	// A newer format may give the other fields other types, so it is told first.
	c.Manifest = &Manifest{}
	err = json.Unmarshal(data, c.Manifest)
	if c.Manifest.Format > Format {
		return nil, fmt.Errorf("%s is in format %d, and this reinform reads formats up to %d: install a newer reinform", path, c.Manifest.Format, Format)
	}
	if err != nil || c.Manifest.Format < 1 {
		return nil, fmt.Errorf("%s is damaged: delete %s and compose it again", path, dir)
	}
	c.Files, err = tree.Read(dir)
	return c, err
}

// Edited lists the files that were changed, added or removed since composing.
func (c *Copy) Edited() []string {
	if c.Manifest == nil {
		return nil
	}
	var names []string
	for _, name := range c.Files.Differences(c.Manifest.Files) {
		if name != ManifestName {
			names = append(names, name)
		}
	}
	return names
}
