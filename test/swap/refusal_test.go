package swap

import (
	"os"
	"testing"

	"example.com/reinform/test/internal/swapped"
)

func TestRefusalsChangeNothing(t *testing.T) {
	u := newUser(t, "user").with("GOPROXY=off")
	for _, command := range []string{"swap", "check", "undo", "compose"} {
		u.refused(command, "not in a Go module")
	}
	u.Write(map[string]string{"go.mod": "module example.com/user\n"})
	u.refused("swap", "does not require k8s.io/client-go")
	u.Write(map[string]string{"go.mod": "module example.com/user\nreplace (\n"})
	u.refused("swap", "go.mod:", "unterminated block")
	for _, version := range []string{"v0.34.3", "v0.39.0", "v0.38.0-rc.0", "v11.0.0+incompatible"} {
		u.Write(map[string]string{"go.mod": swapped.GoMod(version)})
		u.refused("swap", version+" is not supported", "v0.35.x, v0.36.x, v0.37.x, v0.38.x")
		u.refused("compose -base "+version, "is not supported")
	}
	u.Write(map[string]string{"go.mod": swapped.GoMod("v0.37.999")})
	u.refused("swap", "cannot download k8s.io/client-go@v0.37.999")
}

func TestRefusalsInAWorkingModule(t *testing.T) {
	u := newProgram(t, current)
	u.refused("check", "is not swapped", "run `reinform swap`")
	wantText(t, u.reinform("undo"), "nothing to undo")
	u.refused("swap -interfaces wide", `"wide", not auto, extended or upstream`)
	u.refused("swap -decoder quick", `"quick", not fast or stock`)
	u.refused("swap -except tools", "needs -all")
	u.refused("swap here", "takes no argument")
	u.refused("swop", `unknown command "swop"`)
	u.refused("swap -dir vendor/client-go", "vendor folder")
	u.refused("swap -dir .", "reinform did not make it")
	u.refused("swap -dir main.go", "reinform did not make it")
	u.refused("compose -base nowhere", "not a folder, a version")

	u.Write(map[string]string{copyDir + "/mine.txt": "mine"})
	u.refused("swap", "reinform did not make it", "-dir")
	u.refused("compose", "reinform did not make it")
	must(t, os.RemoveAll(u.Path("third_party")))

	u.edit("go.sum", "k8s.io/client-go "+current+" h1:7", "k8s.io/client-go "+current+" h1:8")
	u.refused("swap", "checksum mismatch")
}

func TestFailedVendoringChangesNothing(t *testing.T) {
	u := newProgram(t, current).with("GOPROXY=off")
	u.Go("mod", "vendor")
	u.Write(map[string]string{"broken.go": "package main\n\nimport _ \"example.com/user/missing\"\n"})
	u.refused("swap", "cannot update the vendor folder", "example.com/user/missing", "-skip-vendor")
	wantText(t, u.reinform("swap", "-skip-vendor"), "run `go mod vendor`")
	u.refused("check", "vendor differs")
}

func TestHelpAndVersion(t *testing.T) {
	u := newUser(t, "user")
	wantText(t, u.reinform("--help"), "reinform swap", "reinform check", "reinform audit", "reinform undo", "reinform compose", "auto|extended|upstream", "v0.38.x")
	wantText(t, u.reinform("swap", "-h"), "-discard-base-changes")
	wantText(t, u.reinform("version"), "v0.35.x, v0.36.x, v0.37.x, v0.38.x")
}

func TestCrossCompiles(t *testing.T) {
	u := newUser(t, "user")
	u.Dir = swapped.Checkout(t)
	for _, system := range []string{"windows", "darwin"} {
		u.with("GOOS="+system, "GOARCH=amd64").Go("build", "-o", os.DevNull, "./hack/reinform")
	}
}
