package release

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"example.com/reinform/hack/internal/tree"
)

// fingerprints has a line "version file hash" for each replaced source file of
// each version that changed one. With it a fork is judged without downloading
// upstream.
//
//go:embed fingerprints.txt
var fingerprints string

// Sources returns the files of a client-go that are both replaced and built,
// with line ends as upstream has them.
func Sources(clientGo tree.Tree) tree.Tree {
	sources := tree.Tree{}
	for name, data := range clientGo {
		if Replaced(name) && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			sources[name] = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		}
	}
	return sources
}

// Fingerprint returns the lines of fingerprints.txt for a version of upstream.
func Fingerprint(version string, clientGo tree.Tree) string {
	var lines strings.Builder
	sources := Sources(clientGo)
	for _, name := range sources.Names() {
		fmt.Fprintln(&lines, version, name, tree.Hash(sources[name]))
	}
	return lines.String()
}

// Changes lists the replaced source files in which a client-go differs from the
// nearest known patch of the release: edited, added and removed ones. added
// lists those again that no known patch has.
func (r Release) Changes(clientGo tree.Tree) (changed, added []string) {
	known := map[string]map[string]string{}
	for line := range strings.Lines(fingerprints) {
		fields := strings.Fields(line)
		if len(fields) != 3 || semver.MajorMinor(fields[0]) != r.Name {
			continue
		}
		if known[fields[0]] == nil {
			known[fields[0]] = map[string]string{}
		}
		known[fields[0]][fields[1]] = fields[2]
	}

	sources := Sources(clientGo)
	changed, added = sources.Names(), sources.Names()
	for _, version := range slices.Sorted(maps.Keys(known)) {
		if differing := sources.Differences(known[version]); len(differing) <= len(changed) {
			changed = differing
		}
		added = slices.DeleteFunc(added, func(name string) bool { return known[version][name] != "" })
	}
	return changed, added
}
