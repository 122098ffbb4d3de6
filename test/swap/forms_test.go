package swap

import (
	"os"
	"strings"
	"testing"

	"example.com/reinform/test/internal/swapped"
)

func TestEachRelease(t *testing.T) {
	for _, version := range []string{"v0.35.12", "v0.36.6", current, "v0.38.0"} {
		t.Run(version, func(t *testing.T) {
			wantText(t, newProgram(t, version).cycle("."), "client-go@"+version, "extended interfaces")
		})
	}
}

func TestWindowsLineEndsAndNoFinalOne(t *testing.T) {
	u := newProgram(t, current)
	u.edit("go.sum", "\n", "\r\n")
	u.Write(map[string]string{"go.mod": strings.ReplaceAll(strings.TrimSpace(u.Read("go.mod")), "\n", "\r\n")})
	u.cycle(".")
}

func TestCommentsAndReplaceBlock(t *testing.T) {
	u := newProgram(t, current)
	u.edit("go.mod", "k8s.io/client-go "+current, "k8s.io/client-go v0.0.0 // see below")
	u.appendTo("go.mod", `
// replace k8s.io/client-go => ../old
replace ( // pins
	example.com/unused   =>   ./unused
	// the real version
	k8s.io/client-go  =>  k8s.io/client-go `+current+`  // "pinned"

)
`)
	must(t, os.Chmod(u.Path("go.mod"), 0o600))
	u.cycle(".")
}

func TestSpacesAndSubfolder(t *testing.T) {
	u := newUser(t, "user").in("my project")
	u.writeProgram(current)
	u.Write(map[string]string{"docs/how to/README": ""})
	u.in("docs/how to").cycle("../..", "-dir", "../../other people's/client go")
}

func TestSubfolderUsesTheModulesDefault(t *testing.T) {
	u := newProgram(t, current)
	u.Write(map[string]string{"docs/README": ""})
	wantText(t, u.in("docs").reinform("swap"), u.Path(copyDir))
}

func TestVendor(t *testing.T) {
	u := newProgram(t, current)
	u.Go("mod", "vendor")
	const patch = "\n// patched by hand\n"
	u.appendTo("vendor/k8s.io/klog/v2/klog.go", patch)
	u.cycle(".")
	u.wantUpstreamBuild()

	u.appendTo("vendor/k8s.io/client-go/rest/config.go", patch)
	wantSaved(t, u.reinform("swap"), "k8s.io/client-go/rest/config.go", patch)
	u.edit("vendor/k8s.io/klog/v2/klog.go", patch, "")
	ours := u.snapshot()
	u.Go("mod", "vendor")
	u.wantContents(ours)

	u.appendTo("vendor/k8s.io/client-go/rest/config.go", patch)
	u.refused("check", "k8s.io/client-go/rest/config.go", "reinform swap")
	wantSaved(t, u.reinform("swap"), "k8s.io/client-go/rest/config.go", patch)
	u.wantContents(ours)

	u.appendTo("vendor/k8s.io/client-go/rest/config.go", patch)
	wantSaved(t, u.reinform("undo"), "k8s.io/client-go/rest/config.go", patch)
}

// newWorkspace has the program in the folder app, beside a module lib.
func newWorkspace(t *testing.T) user {
	u := newUser(t, "user")
	u.in("app").writeProgram(current)
	u.Write(map[string]string{
		"go.work":    "go 1.26.0\r\n\r\nuse (\r\n\t./app // ours\r\n\t./lib\r\n)\r\n",
		"lib/go.mod": "module example.com/lib\n\ngo 1.26.0\n",
		"lib/lib.go": "package lib\n",
	})
	// The go command writes go.work.sum when it first needs it.
	u.Go("list", "-deps", "./app")
	return u
}

func TestWorkspace(t *testing.T) {
	t.Run("from a module", func(t *testing.T) {
		u := newWorkspace(t)
		original, app := u.snapshot(), u.in("app")
		app.cycle(".", "-dir", "../"+copyDir)

		app.reinform("swap", "-dir", "../"+copyDir)
		app.with("GOWORK=off").wantSwappedBuild()
		app.with("GOWORK=off").refused("undo", "go.work uses the same copy")
		u.in("lib").reinform("undo")
		u.wantContents(original)
	})
	t.Run("from its top, vendored", func(t *testing.T) {
		u := newWorkspace(t)
		u.Go("work", "vendor")
		u.cycle("app")
	})
	t.Run("with a replace in another module", func(t *testing.T) {
		u := newWorkspace(t)
		u.copyUpstream(current, "fork")
		u.appendTo("lib/go.mod", "\nreplace k8s.io/client-go => ../fork\n")
		wantText(t, u.in("app").cycle(".", "-dir", "../"+copyDir), u.Path("fork"), "only go.work has the directive")
	})
}

func TestTidyAndLaterEdits(t *testing.T) {
	u := newProgram(t, current)
	original := u.snapshot()
	u.reinform("swap")
	u.Go("mod", "tidy")
	if strings.Contains(u.Read("go.sum"), "k8s.io/client-go") {
		t.Fatal("go mod tidy kept client-go's checksums, so this test shows nothing")
	}
	u.wantSwappedBuild()
	u.reinform("check")

	const later = "\nexclude example.com/bad v1.0.0\n"
	u.appendTo("go.mod", later)
	u.reinform("undo")
	u.wantUpstreamBuild()
	u.edit("go.mod", later, "")
	u.Go("mod", "tidy")
	u.wantContents(original)
}

func TestGeneratedFactory(t *testing.T) {
	u := newUser(t, "factory")
	u.copyFixture("factory")
	u.Write(map[string]string{"go.mod": swapped.GoMod(current)})
	u.Go("mod", "tidy")
	wantText(t, u.reinform("swap"), "extended interfaces")
	wantText(t, u.Go("run", "."), "list limit=1 continue=\nlist limit=1 continue=more\nadds: 2 2\n")
}

func TestControllerRuntime(t *testing.T) {
	// The folder is the factory's, so that the clientset is compiled once.
	u := newUser(t, "factory")
	u.copyFixture("manager")
	u.Write(map[string]string{"go.mod": swapped.GoMod(current, "sigs.k8s.io/controller-runtime v0.25.3")})
	u.Go("mod", "tidy")
	wantText(t, u.reinform("swap"), "controllertest.FakeInformer implements SharedIndexInformer", "util.go:", "upstream interfaces")
	wantText(t, u.Go("run", "."), "added *v1.Pod")
	u.reinform("check")
}
