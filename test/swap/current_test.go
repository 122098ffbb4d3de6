package swap

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// guard is the file that docs/swap-upkeep.md offers.
const guard = `package main

import "k8s.io/client-go/tools/cache"

//line run reinform swap:1
var _ = cache.StatusOf
`

func TestBump(t *testing.T) {
	u := newProgram(t, "v0.36.6")
	u.reinform("swap", "-interfaces", "upstream")
	u.Go("mod", "tidy")

	// What a bot does must succeed, and give the release that it names.
	u.Write(map[string]string{"guard.go": guard})
	u.Go("get", "k8s.io/client-go@"+current)
	u.Go("mod", "tidy")
	wantText(t, u.Go("list", "-f", "{{.Dir}}", "k8s.io/client-go/rest"), "client-go@"+current)
	u.refused("check", "fallen back to upstream", "composed from k8s.io/client-go@v0.36.6", "asks for k8s.io/client-go@"+current, "run `reinform swap`")
	out, err := u.Command("go", "build", "-o", os.DevNull, ".").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "run reinform swap") {
		t.Errorf("with the guard, the build gave %v:\n%s", err, out)
	}

	wantText(t, u.reinform("swap", "-interfaces", "auto"), "client-go@"+current)
	u.wantSwappedBuild()
	u.reinform("check")
	must(t, os.Remove(u.Path("guard.go")))
	u.reinform("undo")
	u.wantUpstreamBuild()
}

func TestBumpByHand(t *testing.T) {
	u := newProgram(t, "v0.36.6")
	u.reinform("swap")
	u.edit("go.mod", "client-go v0.36.6\n", "client-go "+current+"\n")
	wantText(t, u.reinform("swap"), "client-go@"+current, "now run `go mod tidy`")
	u.Go("mod", "tidy")
	u.reinform("check")
}

func TestCloneWithoutTheCopy(t *testing.T) {
	u := newProgram(t, current)
	u.reinform("swap", "-dir", "deps/go")
	u.Go("mod", "tidy")
	committed := u.snapshot()

	must(t, os.RemoveAll(u.Path("deps")))
	u.refused("check", "is missing", "run `reinform swap`")
	u.with("GOPROXY=off").reinform("swap")
	u.wantContents(committed)

	must(t, os.RemoveAll(u.Path("deps")))
	u.reinform("undo")
	u.wantUpstreamBuild()
}

func TestEditedCopy(t *testing.T) {
	u := newProgram(t, current)
	u.reinform("swap")
	whole := u.snapshot()
	const note = "\n// my note\n"
	u.appendTo(copyDir+"/rest/config.go", note)
	u.Write(map[string]string{copyDir + "/extra.txt": ""})
	must(t, os.Remove(u.Path(copyDir+"/LICENSE")))
	u.refused("check", "was edited", "LICENSE\n\textra.txt\n\trest/config.go\n")

	wantSaved(t, u.reinform("swap"), "rest/config.go", note)
	u.wantContents(whole)
	if touched := u.changedSince(whole, true); !slices.Equal(touched, []string{copyDir + "/LICENSE", copyDir + "/rest/config.go"}) {
		t.Errorf("repairing two files wrote %d", len(touched))
	}

	u.appendTo(copyDir+"/rest/config.go", note)
	wantSaved(t, u.reinform("undo"), "rest/config.go", note)
}

// wantSaved expects the tool to have said where it saved an edited file.
func wantSaved(t *testing.T, out, name, edit string) {
	t.Helper()
	match := regexp.MustCompile(`are saved in (.*):\n`).FindStringSubmatch(out)
	if match == nil {
		t.Fatalf("no edit was saved:\n%s", out)
	}
	data, err := os.ReadFile(filepath.Join(match[1], name))
	must(t, err)
	wantText(t, string(data), edit)
}

func TestNewerTool(t *testing.T) {
	newer := install(t, t.TempDir(), map[string]string{"pager/newer.go": "package pager\n\nconst Newer = true\n"})
	u := newProgram(t, current)
	u.Go("mod", "vendor")
	u.reinform("swap")
	u.Run(newer, "swap")
	wantText(t, u.Read("vendor/k8s.io/client-go/tools/pager/newer.go"), "package pager")
	u.refused("check", "another version of reinform", "run `reinform swap`")
	if u.Run(newer, "version") == u.reinform("version") {
		t.Error("two different tools print the same version")
	}
	u.reinform("swap")
	u.reinform("check")
}

func TestMovingTheCopy(t *testing.T) {
	u := newProgram(t, current)
	original := u.snapshot()
	u.reinform("swap", "-dir", "deps/go")
	u.reinform("swap", "-dir", copyDir)
	u.wantSwappedBuild()
	u.reinform("undo")
	u.wantContents(original)
}

// testdata/format1 is what the first format looks like on disk. Never change it.
func TestFormatOneStillOpens(t *testing.T) {
	u := newProgram(t, current)
	u.copyFixture("format1")
	pinned := u.Read("go.mod") + "\nreplace k8s.io/client-go => k8s.io/client-go v0.37.4 // pinned\n"
	u.appendTo("go.mod", u.Read("directive.txt"))
	u.refused("check", "another version of reinform")
	wantText(t, u.reinform("swap"), "upstream interfaces")
	u.reinform("check")

	u.edit("old/REINFORM.json", `"format": `, `"format": 9`)
	u.refused("swap", "REINFORM.json is in format 9", "install a newer reinform")
	u.edit("old/REINFORM.json", `"format": 9`, `"format": `)
	u.edit("go.mod", "reinform/", "reinform/9")
	u.refused("undo", "go.mod:", "format 9", "install a newer reinform")
	u.edit("go.mod", "reinform/9", "reinform/")

	u.reinform("undo")
	if got := u.Read("go.mod"); got != pinned {
		t.Errorf("undo left:\n%s", got)
	}
}
