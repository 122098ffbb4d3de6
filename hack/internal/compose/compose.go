// Package compose makes a client-go with our packages in the place of
// tools/cache and tools/pager. The same inputs give the same bytes.
package compose

import (
	"fmt"
	"go/format"
	"io/fs"
	"maps"
	"path"
	"strconv"
	"strings"

	"example.com/reinform/hack/internal/base"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

// The decoders.
const (
	Fast  = "fast"
	Stock = "stock"
)

// hideFromPatterns ends the go.mod of a copy that lies inside a project. "." is
// the copy's top folder and no other, so import paths with "..." still match.
const hideFromPatterns = `
// Added by reinform: generators that run ./... in every nested module find nothing here.
ignore .
`

// Options are the choices that shape a composed module.
type Options struct {
	// Interfaces is Extended or Upstream, and Decoder is Fast or Stock.
	Interfaces, Decoder string
	// KeepTests keeps the base's tests, testdata and examples.
	KeepTests bool
	// Nested says that the copy lies among a project's own files.
	Nested bool
	// Carry names Go files that the base adds to the replaced packages, to keep.
	Carry []string
	// Users is for the manifest's field of that name.
	Users []string
}

// Composed is a module that is ready to be written.
type Composed struct {
	// Files has the manifest too.
	Files    tree.Tree
	Manifest *Manifest
	// Carried gives the base's name for each file of Options.Carry, by its name in Files.
	Carried map[string]string
	// Mismatch says why rest could not be patched, if the fast decoder was asked for.
	Mismatch error
}

// Module composes a module from the runtime's sources and a base.
func Module(sources fs.FS, from *base.Base, options Options) (*Composed, error) {
	runtime, err := Runtime(sources, from.Release, options.Interfaces)
	if err != nil {
		return nil, err
	}
	c := &Composed{Files: maps.Clone(from.Files), Manifest: &Manifest{
		Format:     Format,
		Base:       Identify(from),
		Sum:        from.Sum,
		Release:    from.Release.Name,
		Interfaces: options.Interfaces,
		Decoder:    options.Decoder,
		KeepTests:  options.KeepTests,
		Users:      options.Users,
		Runtime:    runtime.Digest(),
		Files:      map[string]string{},
	}}
	maps.DeleteFunc(c.Files, func(name string, _ []byte) bool { return release.Replaced(name) })
	if !options.KeepTests {
		dropTests(c.Files)
	}
	formatThirdParty(c.Files)
	maps.Copy(c.Files, runtime)
	c.carry(from.Files, options.Carry)
	if options.Decoder == Fast {
		var patched tree.Tree
		patched, c.Mismatch = patchRest(from.Files)
		maps.Copy(c.Files, patched)
		c.Manifest.Patched = c.Mismatch == nil
	}
	if err := c.stamp(sources, from); err != nil {
		return nil, err
	}
	if options.Nested {
		c.Files["go.mod"] = fmt.Appendf(nil, "%s%s", c.Files["go.mod"], hideFromPatterns)
	}
	c.Files[noticeName] = c.notice(options)
	// Git must not convert line ends, or a committed copy would look edited.
	c.Files[".gitattributes"] = fmt.Appendf(nil, "%s\n* -text linguist-generated\n", c.Files[".gitattributes"])

	for name, data := range c.Files {
		c.Manifest.Files[name] = tree.Hash(data)
	}
	c.Files[ManifestName] = c.Manifest.Bytes()
	return c, nil
}

// carry keeps Go files of the base, and what they embed. One whose name a file
// of ours has gets a prefix, since the end of a name may be a build constraint.
func (c *Composed) carry(from tree.Tree, names []string) {
	c.Carried = map[string]string{}
	for _, name := range names {
		to := name
		for c.Files[to] != nil {
			to = path.Join(path.Dir(to), "fork_"+path.Base(to))
		}
		c.Files[to], c.Carried[to] = from[name], name
		for _, other := range embeddedBy(from, name) {
			if c.Files[other] == nil {
				c.Files[other] = from[other]
			}
		}
	}
}

// stamp tells the runtime how it was composed.
func (c *Composed) stamp(sources fs.FS, from *base.Base) error {
	version, err := Version(sources)
	if err != nil {
		return err
	}
	c.Files[place(buildFile)], err = setConstants(c.Files[place(buildFile)], map[string]string{
		"Version":     strconv.Quote(version),
		"Base":        strconv.Quote(baseVersion(from)),
		"FastDecoder": strconv.FormatBool(c.Manifest.Patched),
	})
	return err
}

// formatThirdParty formats the one folder that upstream does not, so that gofmt
// over a project finds nothing to change in the copy.
func formatThirdParty(files tree.Tree) {
	for name, data := range files {
		if strings.HasPrefix(name, "third_party/") && strings.HasSuffix(name, ".go") {
			if formatted, err := format.Source(data); err == nil {
				files[name] = formatted
			}
		}
	}
}

// Identify names a base in a manifest. A folder goes by its contents, because
// its path differs from machine to machine.
func Identify(b *base.Base) string {
	if b.Source.Version == "" {
		return "the client-go folder with digest " + b.Files.Digest()
	}
	return b.Source.String()
}

// baseVersion names a base for the runtime to report: a version of upstream, a
// fork's module@version, or a folder's release.
func baseVersion(b *base.Base) string {
	switch {
	case b.IsUpstream():
		return b.Source.Version
	case b.Source.Version == "":
		return b.Release.Name + " (folder)"
	}
	return b.Source.String()
}
