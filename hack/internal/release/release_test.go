package release

import (
	"maps"
	"slices"
	"testing"
)

func TestTagsAreCumulative(t *testing.T) {
	for name, want := range map[string][]string{
		"v0.35": {"before_v36", "before_v37"},
		"v0.36": {"before_v37"},
		"v0.37": nil,
		"v0.38": {"since_v38"},
	} {
		tags := Release{name}.Tags()
		maps.DeleteFunc(tags, func(_ string, holds bool) bool { return !holds })
		if got := slices.Sorted(maps.Keys(tags)); !slices.Equal(got, want) {
			t.Errorf("%s has %v, want %v", name, got, want)
		}
	}
}
