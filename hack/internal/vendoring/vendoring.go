// Package vendoring keeps a vendor folder in step with a swap or an undo.
package vendoring

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

const indexName = "modules.txt"

// Dir returns the vendor folder that the project builds from, or "".
func Dir(p *project.Project) string {
	dir := filepath.Join(p.Root(), "vendor")
	index, err := os.ReadFile(filepath.Join(dir, indexName))
	if err != nil || bytes.HasPrefix(index, []byte("## workspace")) != (p.Work != nil) {
		return ""
	}
	return dir
}

// Stage prepares the vendor folder for a state of the project whose files are
// not written yet. Modules whose version stays keep their vendored files,
// patches included.
func Stage(ctx context.Context, next *project.Project) (*tree.Staged, error) {
	have, err := readWhole(Dir(next))
	if err != nil {
		return nil, cannotUpdate(err)
	}
	scratch, err := os.MkdirTemp("", "reinform-vendor-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	group, fresh := "mod", filepath.Join(scratch, "vendor")
	if next.Work != nil {
		group = "work"
	}
	run := next.Go()
	run.Overlay = next.Overlay()
	if _, err := run.Run(ctx, group, "vendor", "-o", fresh); err != nil {
		return nil, cannotUpdate(err)
	}
	want, err := tree.Read(fresh)
	if err != nil {
		return nil, err
	}
	carryOver(have, want)
	return tree.Stage(ctx, Dir(next), have, want)
}

func cannotUpdate(err error) error {
	return fmt.Errorf("cannot update the vendor folder: %w\nwith -skip-vendor you can do that yourself afterwards", err)
}

// readWhole reads a folder that is to be written anew, and fails if it holds more than a tree can.
func readWhole(dir string) (tree.Tree, error) {
	files, err := tree.Read(dir)
	if err != nil {
		return nil, err
	}
	lost, err := tree.Irregular(dir)
	if err != nil {
		return nil, err
	}
	lost = slices.DeleteFunc(lost, func(name string) bool { _, read := files[name]; return read })
	if tree.IsRepository(dir) {
		lost = append(lost, ".git")
	}
	if len(lost) > 0 {
		return nil, fmt.Errorf("writing %s anew, as the go command also does, would lose %q", dir, lost)
	}
	return files, nil
}

// carryOver puts into want the files of have that the swap has no bearing on.
func carryOver(have, want tree.Tree) {
	before, after := parseIndex(have[indexName]), parseIndex(want[indexName])
	if bytes.Contains(have[indexName], []byte("\r\n")) {
		want[indexName] = bytes.ReplaceAll(want[indexName], []byte("\n"), []byte("\r\n"))
	}
	for name, data := range have {
		mod := before.owner(name)
		_, stays := want[name]
		switch {
		case name == indexName || (mod == release.ClientGo && after.replacesClientGo()):
		case mod != "" && (before.headers[mod] != after.headers[mod] || !after.used[mod]):
		case stays || !before.onlyFor(path.Dir(name), after):
			want[name] = data
		}
	}
}

// Stale lists the files in a vendor folder that disagree with a client-go.
// inFolder says whether the index should name a folder as the replacement.
func Stale(dir string, clientGo tree.Tree, inFolder bool) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(dir, indexName))
	if err != nil {
		return nil, err
	}
	files, err := tree.Read(filepath.Join(dir, release.ClientGo))
	if err != nil {
		return nil, err
	}
	var stale []string
	index := parseIndex(text)
	if inFolder && !index.replacesClientGo() {
		stale = append(stale, indexName)
	}
	for name, data := range files {
		if source, ok := clientGo[name]; !ok || !sameText(source, data) {
			stale = append(stale, path.Join(release.ClientGo, name))
		}
	}
	for name := range release.Sources(clientGo) {
		vendored := path.Join(release.ClientGo, name)
		if _, ok := files[name]; !ok && index.packages[path.Dir(vendored)] {
			stale = append(stale, vendored)
		}
	}
	slices.Sort(stale)
	return stale, nil
}

// HasReplacement reports whether the vendored client-go came from a replace directive.
func HasReplacement(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, indexName))
	return parseIndex(text).replacesClientGo()
}

// Patches returns the files of the vendored client-go that come from none of
// the given ones, by their names in the vendor folder.
func Patches(dir string, origins ...tree.Tree) (tree.Tree, error) {
	files, err := tree.Read(filepath.Join(dir, release.ClientGo))
	patches := tree.Tree{}
	for name, data := range files {
		if !slices.ContainsFunc(origins, func(origin tree.Tree) bool {
			source, ok := origin[name]
			return ok && sameText(source, data)
		}) {
			patches[path.Join(release.ClientGo, name)] = data
		}
	}
	return patches, err
}

// sameText overlooks the line ends that git converts in a vendor folder.
func sameText(a, b []byte) bool {
	return bytes.Equal(a, b) || bytes.Equal(bytes.ReplaceAll(a, []byte("\r"), nil), bytes.ReplaceAll(b, []byte("\r"), nil))
}
