// Package base loads the client-go that a copy is composed from: upstream, a
// published fork, or a folder.
package base

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/module"

	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

// Base is a client-go of a supported release.
type Base struct {
	// Source is a module version, or an absolute folder with no version.
	Source module.Version
	// Sum and GoModSum are empty for a folder.
	Sum, GoModSum string
	Dir           string
	Files         tree.Tree
	GoMod         *directive.File
	Release       release.Release
}

// Load reads source, after downloading it if need be. required is the version
// of client-go that the user's go.mod asks for, if any.
func Load(ctx context.Context, source module.Version, required string, borrowed gocmd.Borrowed) (*Base, error) {
	b := &Base{Source: source, Dir: source.Path}
	var err error
	if b.IsUpstream() {
		if b.Release, err = release.Of(source.Version); err != nil {
			return nil, err
		}
	}
	if source.Version != "" {
		got, err := gocmd.Download(ctx, source, borrowed)
		if err != nil {
			return nil, err
		}
		b.Source.Version, b.Dir, b.Sum, b.GoModSum = got.Version, got.Dir, got.Sum, got.GoModSum
	}
	if b.Files, err = tree.Read(b.Dir); err != nil {
		return nil, err
	}
	// The go command reads only the main module's vendor folder.
	maps.DeleteFunc(b.Files, func(name string, _ []byte) bool { return strings.HasPrefix(name, "vendor/") })
	if b.Files["go.mod"] == nil || len(release.Sources(b.Files)) == 0 {
		return nil, fmt.Errorf("%s is not a client-go: it has no go.mod or no tools/cache", source)
	}
	if b.GoMod, err = directive.ParseMod(filepath.Join(b.Dir, "go.mod"), b.Files["go.mod"]); err != nil {
		return nil, err
	}
	if !b.IsUpstream() {
		if b.Release, err = b.forkedFrom(required); err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
	}
	return b, nil
}

// IsUpstream reports whether the base is a published version of client-go itself.
func (b *Base) IsUpstream() bool { return b.Source.Path == release.ClientGo }

// kubernetesMinor matches a version that follows Kubernetes' numbering, such as
// v0.36.2 or v1.36.2-k3s1, and no placeholder such as v0.0.0.
var kubernetesMinor = regexp.MustCompile(`^v[01]\.([1-9]\d)\.`)

// forkedFrom finds a fork's release. Its files decide if it has all of upstream's.
// Otherwise the first real version does, since forks of the Kubernetes
// repository have placeholders in some of these places.
func (b *Base) forkedFrom(required string) (release.Release, error) {
	for _, r := range release.Supported {
		if changed, added := r.Changes(b.Files); len(changed) == len(added) && len(added) < len(release.Sources(b.Files)) {
			return r, nil
		}
	}
	var hints []string
	for _, needed := range b.GoMod.Require {
		if needed.Path == "k8s.io/apimachinery" {
			hints = append(hints, needed.Version)
		}
	}
	for _, hint := range append(hints, b.Source.Version, required) {
		if match := kubernetesMinor.FindStringSubmatch(hint); match != nil {
			return release.Of("v0." + match[1])
		}
	}
	return release.Release{}, fmt.Errorf("cannot tell which release it was forked from: require that version of %s in go.mod; the supported releases are %s",
		release.ClientGo, release.List())
}

// ChangeID identifies the state of some of the base's replaced source files.
func (b *Base) ChangeID(names []string) string {
	sources, changed := release.Sources(b.Files), tree.Tree{}
	for _, name := range names {
		changed[name] = sources[name]
	}
	return changed.Digest()[:12]
}

// kubernetesPatch is kubernetesMinor with the patch number.
var kubernetesPatch = regexp.MustCompile(`^v[01]\.([1-9]\d\.\d+)`)

// UpstreamVersion returns the version of upstream that a fork of a release is
// taken to contain: the one that the fork's own version names, or else its
// requirement of apimachinery, or else the first of the release.
func UpstreamVersion(forkVersion string, goMod *directive.File, releaseName string) string {
	hints := []string{forkVersion}
	for _, needed := range goMod.Require {
		if needed.Path == "k8s.io/apimachinery" {
			hints = append(hints, needed.Version)
		}
	}
	for _, hint := range hints {
		// A pseudo-version is named after a patch that it does not contain yet.
		if module.IsPseudoVersion(hint) {
			hint, _ = module.PseudoVersionBase(hint)
		}
		if match := kubernetesPatch.FindStringSubmatch(hint); match != nil && strings.HasPrefix("v0."+match[1], releaseName+".") {
			return "v0." + match[1]
		}
	}
	return releaseName + ".0"
}
