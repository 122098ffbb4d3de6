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
	// Tag is the build tag that makes the source tree this release. The
	// default release has none.
	Tag string
}

// Supported lists the releases, oldest first.
var Supported = []Release{
	{Name: "v0.36", Tag: "clientgo_v36"},
	{Name: "v0.37"},
	{Name: "v0.38", Tag: "clientgo_v38"},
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
