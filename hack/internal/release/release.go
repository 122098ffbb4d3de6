// Package release knows the client-go releases that the runtime can stand in
// for, and what upstream's replaced files look like in each.
package release

import (
	"fmt"
	"strings"

	"golang.org/x/mod/semver"
)

// ClientGo is the path of the module that is swapped.
const ClientGo = "k8s.io/client-go"

// Release is a minor release of client-go, with all its patches.
type Release struct {
	// Name is the major and minor version, as in "v0.37".
	Name string
}

// Supported lists the releases, oldest first.
var Supported = []Release{{"v0.35"}, {"v0.36"}, {"v0.37"}, {"v0.38"}}

// untagged is the release that the source tree is without any build tag.
const untagged = "v0.37"

// Tags returns every release tag, and whether it holds for r. Tags are
// cumulative: before_vN, for N up to the untagged release, holds for all
// releases before N, and since_vN, for later N, holds from N on.
func (r Release) Tags() map[string]bool {
	tags := map[string]bool{}
	for _, other := range Supported {
		minor, before := strings.TrimPrefix(other.Name, "v0."), semver.Compare(r.Name, other.Name) < 0
		if semver.Compare(other.Name, untagged) <= 0 {
			tags["before_v"+minor] = before
		} else {
			tags["since_v"+minor] = !before
		}
	}
	return tags
}

// Of returns the release that a version of client-go belongs to. Pre-releases
// and untagged commits belong to none, since their API is not settled.
func Of(version string) (Release, error) {
	for _, r := range Supported {
		if semver.MajorMinor(version) == r.Name && semver.Prerelease(version) == "" {
			return r, nil
		}
	}
	return Release{}, fmt.Errorf("client-go %s is not supported; the supported releases are %s", version, List())
}

// List names the supported releases for a message.
func List() string {
	var names []string
	for _, r := range Supported {
		names = append(names, r.Name+".x")
	}
	return strings.Join(names, ", ")
}

// Replaced reports whether a file of client-go lies in the packages that the
// runtime takes the place of.
func Replaced(name string) bool {
	return strings.HasPrefix(name, "tools/cache/") || strings.HasPrefix(name, "tools/pager/")
}
