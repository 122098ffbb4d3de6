// Package project finds the module or workspace around a folder, and works out
// from its go.mod and go.work files alone which client-go it builds with.
package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/reinform/hack/internal/directive"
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
}

// Open finds the project around an absolute folder, as the go command does.
func Open(dir string) (*Project, error) {
	if strings.Contains(os.Getenv("GOFLAGS"), "-modfile") {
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
		return nil, fmt.Errorf("not in a Go module: there is no go.mod in %s or above it", dir)
	}
	mod, err := read(modPath, directive.ParseMod)
	if err != nil {
		return nil, err
	}
	return &Project{Current: mod, Modules: []*directive.File{mod}}, nil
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
		if mod.Path == modPath {
			p.Current = mod
		}
	}
	if p.Current == nil && len(filepath.Dir(modPath)) > len(work.Dir()) {
		return nil, fmt.Errorf("%s does not use the module in %s: add it with `go work use`, or set GOWORK=off", workPath, filepath.Dir(modPath))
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

func findAbove(dir, name string) string {
	for {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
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
