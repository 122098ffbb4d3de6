package compose

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/reinform/hack/internal/tree"
)

const (
	// ManifestName is the file that marks a folder as composed by the tool.
	ManifestName = "REINFORM.json"
	// Format is the version of the manifest that this tool writes, and the
	// newest that it reads.
	Format = 2
)

// Manifest says what a composed module was made from. It is a stored format,
// defined in docs/swap-formats.md.
type Manifest struct {
	Format     int    `json:"format"`
	Base       string `json:"base"`
	Sum        string `json:"sum,omitempty"`
	Release    string `json:"release"`
	Interfaces string `json:"interfaces"`
	// Decoder is what was asked for, and Patched says whether rest leads to ours.
	Decoder   string `json:"decoder"`
	Patched   bool   `json:"patched"`
	KeepTests bool   `json:"keepTests,omitempty"`
	// Users are go.mod and go.work files that were pointed at the copy and that
	// a search would miss, relative to the copy. They are only ever read.
	Users   []string          `json:"users,omitempty"`
	Runtime string            `json:"runtime"`
	Files   map[string]string `json:"files"`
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

	if c.Manifest, err = ParseManifest(data); errors.Is(err, errNewer) {
		return nil, fmt.Errorf("%s %w", path, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w\ndelete %s and compose it again", path, err, dir)
	}
	c.Files, err = tree.Read(dir)
	return c, err
}

var errNewer = errors.New("install a newer reinform")

// ParseManifest reads a manifest of any format up to [Format].
func ParseManifest(data []byte) (*Manifest, error) {
	// Format 1 has no decoder: nobody had asked for the stock one.
	m := &Manifest{Decoder: Fast}
	err := json.Unmarshal(data, m)
	switch {
	case m.Format > Format:
		// A newer format may give the other fields other types, so it is told first.
		return nil, fmt.Errorf("is in format %d, and this reinform reads formats up to %d: %w", m.Format, Format, errNewer)
	case err != nil:
		return nil, err
	case m.Format < 1:
		return nil, errors.New("it names no format")
	case m.Interfaces != Extended && m.Interfaces != Upstream:
		return nil, fmt.Errorf("interfaces is %q", m.Interfaces)
	case m.Decoder != Fast && m.Decoder != Stock:
		return nil, fmt.Errorf("decoder is %q", m.Decoder)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		if !tree.IsLocal(name) {
			return nil, fmt.Errorf("%q is not a path inside the copy", name)
		}
	}
	return m, nil
}

// Bytes returns the manifest as it is stored.
func (m *Manifest) Bytes() []byte {
	// Strings, booleans and numbers cannot fail to encode.
	data, _ := json.MarshalIndent(m, "", "\t")
	return append(data, '\n')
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

// Edits returns the files that were changed or added since composing.
func (c *Copy) Edits() tree.Tree {
	edits := tree.Tree{}
	for _, name := range c.Edited() {
		if data, present := c.Files[name]; present {
			edits[name] = data
		}
	}
	return edits
}
