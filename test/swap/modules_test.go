package swap

import (
	"os"
	"strings"
	"testing"

	"example.com/reinform/test/internal/swapped"
)

func TestNestedModules(t *testing.T) {
	u := newProgram(t, current)
	u.in("cmd/a").writeProgram(current)
	u.in("cmd/b").writeProgram(current)
	u.in("legacy").writeProgram("v0.36.6")
	u.Write(map[string]string{
		"cmd/b/tenant_test.go": wrapper,
		"hack/tools/go.mod":    swapped.GoMod("v0.30.0"),
		"docs/go.mod":          "module docs\n",
		"testdata/go.mod":      swapped.GoMod(current),
	})
	original := u.snapshot()
	nested := "pass -all to include them:\n\tcmd/a/go.mod\n\tcmd/b/go.mod\n\thack/tools/go.mod\n\tlegacy/go.mod\n"
	wantText(t, u.reinform("swap"), nested)
	wantText(t, u.reinform("check"), nested)
	u.refused("check -all", "cmd/a/go.mod is not swapped", "legacy/go.mod is not swapped", "run `reinform swap -all`")
	u.refused("swap -all", "v0.30.0 is not supported", "-except hack/tools")

	all := func(command string) string { return u.reinform(command, "-all", "-except", "hack") }
	wantCopy := func(module, dir string) {
		t.Helper()
		if got := strings.TrimSpace(u.in(module).Go("list", "-m", "-f", "{{.Dir}}", "k8s.io/client-go")); got != u.Path(dir) {
			t.Fatalf("%s builds with %s", module, got)
		}
	}
	// One module's wrapper decides for all that share its copy.
	wantText(t, all("swap"), "cmd/a/go.mod: "+copyDir+" is k8s.io/client-go@"+current+" with reinform's tools/cache and tools/pager (upstream")
	wantCopy(".", copyDir)
	wantCopy("cmd/b", copyDir)
	wantCopy("legacy", "legacy/"+copyDir)
	all("check")
	afterSwap := u.snapshot()
	wantText(t, u.in("cmd/a").reinform("swap"), "up to date")
	u.wantUntouched(afterSwap)

	// A module that moves to another release leaves the shared copy to the others.
	b := u.in("cmd/b")
	own := map[string]string{"go.mod": b.Read("go.mod"), "go.sum": b.Read("go.sum")}
	_, directive, _ := strings.Cut(own["go.mod"], "\nreplace")
	b.Write(tidied["v0.36.6"])
	b.appendTo("go.mod", "\nreplace"+directive)
	b.refused("swap", "others build with it as it is", "reinform swap -all")
	all("swap")
	wantCopy("cmd/a", copyDir)
	wantCopy("cmd/b", "legacy/"+copyDir)

	u.reinform("undo", "-all")
	b.Write(tidied[current])
	u.wantContents(original)
}

func TestAllWithoutATopModule(t *testing.T) {
	u := newWorkspace(t)
	u.in("second").writeProgram(current)
	u.in("outside").writeProgram(current)
	u.Go("work", "use", "second")
	for _, work := range []bool{true, false} {
		if !work {
			must(t, os.Remove(u.Path("go.work")))
		}
		original := u.snapshot()
		u.reinform("swap", "-all", "-interfaces", "extended")
		u.reinform("check", "-all")
		for _, dir := range []string{"app", "second", "outside"} {
			if !u.in(dir).With("GOWORK=off").IsSwapped() {
				t.Errorf("%s is not swapped", dir)
			}
		}
		u.reinform("undo", "-all")
		u.wantContents(original)
	}
}

func TestWorkspaceSelectsMoreThanItsModulesRequire(t *testing.T) {
	u := newUser(t, "user")
	u.in("app").writeProgram("v0.36.6")
	u.Write(map[string]string{
		"go.work":    "go 1.26.0\n\nuse ./app\n\nuse ./lib\n\nreplace example.com/dep => ./dep\n",
		"lib/go.mod": "module example.com/lib\n\ngo 1.26.0\n\nrequire example.com/dep v0.0.0\n",
		"lib/go.sum": u.tidy(current)["go.sum"],
		"dep/go.mod": "module example.com/dep\n\ngo 1.26.0\n\nrequire k8s.io/client-go " + current + "\n",
	})
	wantText(t, u.Go("list", "-m", "k8s.io/client-go"), current)
	app := u.in("app")
	wantText(t, app.reinform("swap"), "client-go@"+current, "only go.work has the directive")
	if !app.IsSwapped() {
		t.Fatal("the workspace is not swapped")
	}
	app.reinform("check")
	must(t, os.RemoveAll(app.Path(copyDir)))
	wantText(t, app.reinform("swap"), "client-go@"+current)
}

func TestFlagsFromGoEnv(t *testing.T) {
	u := newProgram(t, current)
	settings, _ := os.ReadFile(u.goEnv("GOENV"))
	u.Write(map[string]string{"go.env": string(settings)})
	u = u.with("GOENV="+u.Path("go.env"), "GOFLAGS=")
	u.Go("env", "-w", "GOFLAGS=-modfile=other.mod")
	u.refused("swap", "GOFLAGS has -modfile")

	// The tag decides whether a dependency has a type that the extended set harms.
	u.Write(map[string]string{
		"dep/go.mod":    "module example.com/dep\n\ngo 1.26.0\n",
		"dep/dep.go":    "package dep\n",
		"dep/tenant.go": "//go:build tenants\n\n" + strings.Replace(wrapper, "package main", "package dep", 1),
		"use.go":        "package main\n\nimport _ \"example.com/dep\"\n",
	})
	u.appendTo("go.mod", "\nrequire example.com/dep v0.0.0\n\nreplace example.com/dep => ./dep\n")
	u.Go("env", "-w", "GOFLAGS=-tags=tenants")
	wantText(t, u.reinform("swap"), "tenant.go:7", "upstream interfaces")
}

func TestProjectsToolchainOffline(t *testing.T) {
	u := newProgram(t, "v0.38.0")
	u.Go("mod", "edit", "-toolchain", strings.TrimPrefix(swapped.Toolchain("v0.38.0")[0], "GOTOOLCHAIN="))
	wantText(t, u.with("GOTOOLCHAIN=auto", "GOPROXY=off").reinform("swap"), "client-go@v0.38.0")
}
