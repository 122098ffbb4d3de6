package project

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

// ownModule may be checked out inside a project, to install the tool from.
const ownModule = "example.com/reinform"

// Below returns the projects at or below top that require or replace client-go,
// outer ones first. Like the go command, it passes over testdata and names that
// begin with a dot or an underscore; also over other git checkouts, and the
// folders in except. It returns all that it could read, even with an error.
func Below(top string, except []string) ([]*Project, error) {
	var projects []*Project
	var errs []error
	walk(top, func(dir string) bool {
		name := filepath.Base(dir)
		if slices.ContainsFunc(except, func(other string) bool { return tree.Same(other, dir) }) ||
			(dir != top && (name == "testdata" || name[0] == '_' || tree.IsRepository(dir))) {
			return false
		}
		mod, err := read(filepath.Join(dir, "go.mod"), directive.ParseMod)
		switch {
		case err != nil:
			if mentionsClientGo(filepath.Join(dir, "go.mod")) {
				errs = append(errs, err)
			}
			return true
		case mod.Module == release.ClientGo || (dir != top && mod.Module == ownModule):
			return false
		}
		p, err := Open(dir)
		if _, outside := errors.AsType[*outsideError](err); outside || (err == nil && p.Current == nil) {
			p, err = alone(mod), nil
		}
		if err != nil {
			errs = append(errs, err)
		} else if p.UsesClientGo() && !slices.ContainsFunc(projects, p.Is) {
			projects = append(projects, p)
		}
		return true
	})
	return projects, errors.Join(errs...)
}

// Users returns the go.mod and go.work files that replace client-go by a folder,
// and those that hold a record which this tool cannot read. It looks at the files
// in known, throughout the repositories of the folder and of those in near, and
// at the folders beside these repositories.
func Users(dir string, known, near []string) []string {
	candidates := slices.Clone(known)
	add := func(dir string) bool {
		candidates = append(candidates, filepath.Join(dir, "go.mod"), filepath.Join(dir, "go.work"))
		return true
	}
	var walked []string
	for _, start := range append([]string{filepath.Dir(dir)}, near...) {
		top := repository(start)
		if top == "" {
			top = start
		} else if !slices.Contains(walked, top) {
			walked = append(walked, top)
			walk(top, add)
		}
		siblings, _ := os.ReadDir(filepath.Dir(top))
		for _, sibling := range siblings {
			add(filepath.Join(filepath.Dir(top), sibling.Name()))
		}
	}
	slices.Sort(candidates)
	var users []string
	for _, path := range slices.Compact(candidates) {
		if uses(path, dir) && !slices.ContainsFunc(users, func(user string) bool { return tree.Same(user, path) }) {
			users = append(users, path)
		}
	}
	return users
}

// Findable reports whether [Users] finds a file without being told of it.
func Findable(dir, path string) (found bool) {
	top, name := repository(filepath.Dir(dir)), filepath.Base(path)
	if top == "" || name != "go.mod" && name != "go.work" {
		return false
	}
	walk(top, func(folder string) bool {
		found = found || tree.Same(folder, filepath.Dir(path))
		return !found && tree.Contains(folder, filepath.Dir(path))
	})
	return found
}

func uses(path, dir string) bool {
	if !mentionsClientGo(path) {
		return false
	}
	parse := directive.ParseMod
	if filepath.Base(path) != "go.mod" {
		parse = directive.ParseWork
	}
	f, err := read(path, parse)
	if err != nil {
		text, _ := os.ReadFile(path)
		return bytes.Contains(text, []byte("reinform/")) && bytes.Contains(text, []byte(filepath.Base(dir)+" //"))
	}
	return slices.ContainsFunc(f.Folders(), func(folder string) bool { return tree.Same(folder, dir) })
}

// OpenFile returns the module of a go.mod, built alone, or the workspace of a go.work.
func OpenFile(path string) (*Project, error) {
	if filepath.Base(path) != "go.mod" {
		return openWorkspace(path, "")
	}
	mod, err := read(path, directive.ParseMod)
	if err != nil {
		return nil, err
	}
	return alone(mod), nil
}

func mentionsClientGo(path string) bool {
	if !isFile(path) {
		return false
	}
	text, _ := os.ReadFile(path)
	return bytes.Contains(text, []byte(release.ClientGo))
}

// repository returns the git checkout around a folder, or else the outermost
// module or workspace, or else "".
func repository(dir string) string {
	for outermost := ""; ; dir = filepath.Dir(dir) {
		if tree.IsRepository(dir) {
			return dir
		}
		if isFile(filepath.Join(dir, "go.mod")) || isFile(filepath.Join(dir, "go.work")) {
			outermost = dir
		}
		if dir == filepath.Dir(dir) {
			return outermost
		}
	}
}

// walk visits top and the folders below it that may hold a module of the
// user's, and enters those for which visit returns true.
func walk(top string, visit func(dir string) bool) {
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		// A name with "@v" is a module in a module cache.
		own := entry.Name()
		if name != "." && (own[0] == '.' || own == "vendor" || own == "node_modules" || strings.Contains(own, "@v")) {
			return fs.SkipDir
		}
		if !visit(filepath.Join(top, name)) {
			return fs.SkipDir
		}
		return nil
	})
}
