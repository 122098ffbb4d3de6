// Package project finds the module or workspace around a folder, and works out
// which client-go it builds with.
package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/tree"
)

// Project is a module, or a workspace with its modules.
type Project struct {
	// Work is nil outside a workspace.
	Work *directive.File
	// Current is the module around the folder. It is nil in a folder of a
	// workspace that lies in none of its modules.
	Current *directive.File
	// Modules are the main modules, Current among them.
	Modules []*directive.File
	// Whole says that a swap is meant for each module of a workspace, and not
	// only for the current one.
	Whole bool

	// selected is the version of client-go that the go command named, if it was asked.
	selected string
}

// ErrNoModule is wrapped in the error for a folder outside any module or workspace.
var ErrNoModule = errors.New("not in a Go module")

// outsideError is the error for a module below a go.work that does not use it.
type outsideError struct{ work, dir string }

func (e *outsideError) Error() string {
	return fmt.Sprintf("%s does not use the module in %s: add it with `go work use`, or set GOWORK=off", e.work, e.dir)
}

// alone returns a module as it is built with GOWORK=off.
func alone(mod *directive.File) *Project {
	return &Project{Current: mod, Modules: []*directive.File{mod}}
}

// Open finds the project around an absolute folder, as the go command does.
func Open(dir string) (*Project, error) {
	if strings.Contains(strings.Join(gocmd.UserFlags(), " "), "-modfile") {
		return nil, errors.New("GOFLAGS has -modfile, and reinform works on go.mod only: unset it")
	}
	modPath, workPath := findAbove(dir, "go.mod"), os.Getenv("GOWORK")
	switch workPath {
	case "off":
		workPath = ""
	case "", "auto":
		workPath = findAbove(dir, "go.work")
	default:
		if !filepath.IsAbs(workPath) {
			return nil, fmt.Errorf("GOWORK=%s is not an absolute path", workPath)
		}
	}
	if workPath != "" {
		return openWorkspace(workPath, modPath)
	}
	if modPath == "" {
		return nil, fmt.Errorf("%w: there is no go.mod in %s or above it", ErrNoModule, dir)
	}
	mod, err := read(modPath, directive.ParseMod)
	if err != nil {
		return nil, err
	}
	return alone(mod), nil
}

func openWorkspace(workPath, modPath string) (*Project, error) {
	work, err := read(workPath, directive.ParseWork)
	if err != nil {
		return nil, err
	}
	if len(work.Use) == 0 {
		return nil, fmt.Errorf("%s uses no module: add one with `go work use`, or set GOWORK=off", workPath)
	}
	p := &Project{Work: work}
	for _, dir := range work.Use {
		mod, err := read(filepath.Join(dir, "go.mod"), directive.ParseMod)
		if err != nil {
			return nil, fmt.Errorf("a module of %s: %w", workPath, err)
		}
		p.Modules = append(p.Modules, mod)
		if tree.Same(mod.Path, modPath) {
			p.Current = mod
		}
	}
	if p.Current == nil && modPath != "" && len(filepath.Dir(modPath)) > len(work.Dir()) {
		return nil, &outsideError{workPath, filepath.Dir(modPath)}
	}
	return p, nil
}

// IgnoredWorkspace returns the workspace that GOWORK=off hides, or nil.
func (p *Project) IgnoredWorkspace() *Project {
	if p.Work != nil {
		return nil
	}
	workspace, err := openWorkspace(findAbove(p.Current.Dir(), "go.work"), p.Current.Path)
	if err != nil {
		return nil
	}
	return workspace
}

// Root returns the folder of the workspace, or else of the module. The go
// command looks for vendor there.
func (p *Project) Root() string { return p.Files()[0].Dir() }

// Files returns go.work, if there is one, and then each go.mod.
func (p *Project) Files() []*directive.File {
	if p.Work == nil {
		return slices.Clone(p.Modules)
	}
	return append([]*directive.File{p.Work}, p.Modules...)
}

// Swap returns the folder and the record of the swap. The folder is empty if
// the project is not swapped.
func (p *Project) Swap() (string, directive.Record) {
	for _, f := range append([]*directive.File{p.Work, p.Current}, p.Modules...) {
		if f == nil {
			continue
		}
		if dir, record := f.Swap(); dir != "" {
			return dir, record
		}
	}
	return "", directive.Record{}
}

// Is reports whether two projects have the same go.work, or are the same module.
func (p *Project) Is(other *Project) bool { return p.Files()[0].Path == other.Files()[0].Path }

// Has reports whether a go.mod or go.work belongs to the project.
func (p *Project) Has(path string) bool {
	return slices.ContainsFunc(p.Files(), func(f *directive.File) bool { return tree.Same(f.Path, path) })
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func findAbove(dir, name string) string {
	for {
		if path := filepath.Join(dir, name); isFile(path) {
			return path
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

func read(path string, parse func(string, []byte) (*directive.File, error)) (*directive.File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}
