package compose

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// noticeName begins with NOTICE, so that `go mod vendor` keeps the file.
const noticeName = "NOTICE.reinform.md"

// notice says in words how the module differs from its base.
func (c *Composed) notice(options Options) []byte {
	m := c.Manifest
	changes := []string{fmt.Sprintf("The packages tools/cache and tools/pager were removed, with their tests, and reinform's\n"+
		"  were written in their place and in internal/reinform (for release %s, with the %s\n"+
		"  interface set). The first line of each of those Go files says so.", m.Release, m.Interfaces)}
	if len(c.Carried) > 0 {
		changes = append(changes, "These files of the base were kept there: "+strings.Join(slices.Sorted(maps.Keys(c.Carried)), ", ")+".")
	}
	if m.Patched {
		changes = append(changes, fmt.Sprintf("Two calls in %s and two in %s were patched to use reinform's\n  decoder, through the added %s.", restConfig, restRequest, restBridge))
	}
	if !m.KeepTests {
		changes = append(changes, "Tests, testdata and examples were left out.")
	}
	if options.Nested {
		changes = append(changes, "An ignore directive was added to go.mod.")
	}
	changes = append(changes, "The Go files in third_party were formatted with gofmt.",
		"This notice, "+ManifestName+" and a line of .gitattributes were added.")
	return fmt.Appendf(nil, `# A modified client-go

This is %s, changed by reinform:

- %s

The base's files are otherwise unchanged, and remain under LICENSE.

Do not edit this folder. It is generated, and reinform writes it anew.
`, m.Base, strings.Join(changes, "\n- "))
}
