// Package compose makes a client-go with our packages in the place of
// tools/cache and tools/pager. The same inputs give the same bytes.
package compose

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"

	"example.com/reinform/hack/internal/base"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

const notice = `# A modified client-go

This is %s, changed by reinform: the packages tools/cache and
tools/pager were removed, with their tests, and reinform's were written in their
place (for release %s, with the %s interface set). All other files are
unchanged and remain under LICENSE. This notice, %s and a line of
.gitattributes were added.

Do not edit this folder. It is generated, and reinform writes it anew.
`

// Module returns the files of the composed module, its manifest among them.
func Module(sources fs.FS, from *base.Base, interfaces string) (tree.Tree, error) {
	runtime, err := Runtime(sources, from.Release, interfaces)
	if err != nil {
		return nil, err
	}
	manifest := Manifest{
		Format:     Format,
		Base:       Identify(from),
		Sum:        from.Sum,
		Release:    from.Release.Name,
		Interfaces: interfaces,
		Runtime:    runtime.Digest(),
		Files:      map[string]string{},
	}

	files := maps.Clone(from.Files)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return release.Replaced(name) })
	maps.Copy(files, runtime)
	patched, mismatch := patchRest(from.Files)
	fast := mismatch == nil && slices.ContainsFunc(runtime.Names(), func(name string) bool { return path.Dir(name) == place("internal/decode") })
	if fast {
		maps.Copy(files, patched)
	}
	if runtime[place(buildFile)] != nil {
		version, err := Version(sources)
		if err != nil {
			return nil, err
		}
		files[place(buildFile)], err = setConstants(runtime[place(buildFile)], map[string]string{
			"Version":     strconv.Quote(version),
			"Base":        strconv.Quote(baseVersion(from)),
			"FastDecoder": strconv.FormatBool(fast),
		})
		if err != nil {
			return nil, err
		}
	}
	files["REINFORM.md"] = fmt.Appendf(nil, notice, manifest.Base, manifest.Release, interfaces, ManifestName)
	// Git must not convert line ends, or a committed copy would look edited.
	files[".gitattributes"] = fmt.Appendf(nil, "%s\n* -text linguist-generated\n", files[".gitattributes"])

	for name, data := range files {
		manifest.Files[name] = tree.Hash(data)
	}
	data, err := json.MarshalIndent(manifest, "", "\t")
	files[ManifestName] = append(data, '\n')
	return files, err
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
