package differential

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
)

var (
	declaration = regexp.MustCompile(`(?m)^func (Test\w+)\(`)
	mention     = regexp.MustCompile(`\bTest[A-Z]\w+`)
	tableRule   = regexp.MustCompile(`^\|[ :|-]+$`)
)

func TestEveryDifferenceIsListed(t *testing.T) {
	declared := declaredTests(t)
	text, err := os.ReadFile("../../UPGRADING.md")
	if err != nil {
		t.Fatal(err)
	}
	listed := sets.New[string]()
	for _, rows := range tables(string(text)) {
		if !mention.MatchString(strings.Join(rows, "\n")) {
			continue
		}
		for _, row := range rows {
			names := mention.FindAllString(row, -1)
			if len(names) == 0 {
				t.Errorf("this row of UPGRADING.md names no test: %s", row)
			}
			listed.Insert(names...)
		}
	}
	for _, name := range sets.List(declared.Difference(listed)) {
		if strings.HasPrefix(name, "TestDiffers") {
			t.Errorf("%s has no row in UPGRADING.md", name)
		}
	}
	for _, name := range sets.List(listed.Difference(declared)) {
		t.Errorf("UPGRADING.md names %s, which does not exist", name)
	}
}

// tables returns the rows of each Markdown table, without its heading.
func tables(text string) [][]string {
	var all [][]string
	inTable := false
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case tableRule.MatchString(line):
			all, inTable = append(all, nil), true
		case inTable && strings.HasPrefix(line, "|"):
			all[len(all)-1] = append(all[len(all)-1], line)
		default:
			inTable = false
		}
	}
	return all
}

// declaredTests reads the sources, so it also finds the tests of other releases and packages.
func declaredTests(t *testing.T) sets.Set[string] {
	names := sets.New[string]()
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			names.Insert(string(match[1]))
		}
		return err
	})
	if err != nil || names.Len() == 0 {
		t.Fatalf("found no test: %v", err)
	}
	return names
}
