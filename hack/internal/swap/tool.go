// Package swap carries out the tool's commands.
//
// Each command first works everything out and may refuse, having changed
// nothing. Then it prepares new folders beside the old ones, and last puts
// them in place by renaming, in an order that keeps the module building.
// Cancellation is heeded until that last step.
package swap

import (
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"example.com/reinform/hack/internal/tree"
)

const (
	// DefaultDir is where the copy goes, from the module's folder.
	DefaultDir = "third_party/client-go"
	// Auto leaves the interface set to a scan of the build.
	Auto = "auto"
)

// Tool runs commands in one folder.
type Tool struct {
	// Dir is the absolute working folder.
	Dir string
	// Sources are the runtime's files.
	Sources fs.FS
	// Out receives the report.
	Out io.Writer
}

// Options are the command line's flags. The zero value means what the last
// swap used, or else the default.
type Options struct {
	Dir                string
	Interfaces         string
	Decoder            string
	KeepTests          *bool
	Base               string
	DiscardBaseChanges bool
	SkipVendor         bool
	// All extends a command to nested modules, but for the folders in Except.
	All    bool
	Except []string
	// Database is the URL of the vulnerability database.
	Database string
}

func (t *Tool) say(format string, args ...any) { fmt.Fprintf(t.Out, format+"\n", args...) }

func (t *Tool) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(t.Dir, path)
}

// show shortens a path below the working folder.
func (t *Tool) show(path string) string {
	if rel, err := filepath.Rel(t.Dir, path); err == nil && tree.Within(t.Dir, path) {
		return rel
	}
	return path
}

// list sets items out one to a line, below the line that it is appended to.
func list(items []string) string { return "\n\t" + strings.Join(items, "\n\t") }

// sample is list for items of which the first few are enough.
func sample(items []string) string {
	const most = 10
	if len(items) <= most {
		return list(items)
	}
	return fmt.Sprintf("%s\n\tand %d more", list(items[:most]), len(items)-most)
}
