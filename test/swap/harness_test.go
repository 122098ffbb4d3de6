// Package swap tests the installed tool on modules as people keep them.
package swap

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/reinform/test/internal/swapped"
)

const (
	current = "v0.37.4"
	copyDir = "third_party/client-go"
)

// The tests run one at a time, and share these.
var (
	binDir    string
	installed string
	tidied    = map[string]map[string]string{}
)

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "reinform-bin-"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		os.RemoveAll(binDir)
		os.Exit(status)
	}))
}

// tool returns a binary that was installed from a checkout which is now gone.
func tool(t *testing.T) string {
	t.Helper()
	if installed == "" {
		installed = install(t, binDir, nil)
	}
	return installed
}

// install installs the tool from a copy of the checkout with extra files in it.
func install(t *testing.T, bin string, extra map[string]string) string {
	t.Helper()
	ok := t.Run("install", func(t *testing.T) {
		checkout := swapped.New(t, "swap/checkout")
		from := swapped.Checkout(t)
		for _, dir := range []string{"cache", "pager", "reflector", "listwatch", "internal", "hack"} {
			must(t, os.CopyFS(checkout.Path(dir), os.DirFS(filepath.Join(from, dir))))
		}
		for _, name := range []string{"go.mod", "go.sum", "sources.go"} {
			data, err := os.ReadFile(filepath.Join(from, name))
			must(t, err)
			checkout.Write(map[string]string{name: string(data)})
		}
		checkout.Write(extra)
		checkout.With("GOBIN="+bin).Go("install", "./hack/reinform")
		must(t, os.RemoveAll(checkout.Dir))
	})
	if !ok {
		t.FailNow()
	}
	return filepath.Join(bin, "reinform")
}

// user is a folder in which somebody runs the tool.
type user struct {
	*swapped.Module
	t *testing.T
	// top holds everything that belongs to the user.
	top string
}

// newUser returns an empty folder. Most tests take the same one, so that the
// composed client-go is compiled once.
func newUser(t *testing.T, name string) user {
	t.Helper()
	tool(t)
	m := swapped.New(t, "swap/"+name)
	return user{m.With("TMPDIR=" + t.TempDir()), t, m.Dir}
}

// newProgram returns a tidy module with testdata/program in it.
func newProgram(t *testing.T, version string) user {
	t.Helper()
	u := newUser(t, "user").with(swapped.Toolchain(version)...)
	u.writeProgram(version)
	return u
}

func (u user) writeProgram(version string) {
	u.t.Helper()
	u.copyFixture("program")
	u.Write(u.tidy(version))
}

// tidy returns the go.mod and go.sum of testdata/program.
func (u user) tidy(version string) map[string]string {
	u.t.Helper()
	if tidied[version] == nil {
		u.t.Run("tidy", func(t *testing.T) {
			scratch := newUser(t, "tidy").with(swapped.Toolchain(version)...).with("GOWORK=off")
			scratch.copyFixture("program")
			scratch.Write(map[string]string{"go.mod": swapped.GoMod(version)})
			scratch.Go("mod", "tidy")
			tidied[version] = map[string]string{"go.mod": scratch.Read("go.mod"), "go.sum": scratch.Read("go.sum")}
		})
	}
	return tidied[version]
}

func (u user) copyFixture(name string) {
	u.t.Helper()
	must(u.t, os.CopyFS(u.Dir, os.DirFS(filepath.Join("testdata", name))))
}

// copyUpstream copies a version of client-go into a folder, as a fork starts.
func (u user) copyUpstream(version, dir string) {
	u.t.Helper()
	u.Go("mod", "download", "k8s.io/client-go@"+version)
	from := filepath.Join(u.goEnv("GOMODCACHE"), "k8s.io", "client-go@"+version)
	must(u.t, os.CopyFS(u.Path(dir), os.DirFS(from)))
}

func (u user) goEnv(name string) string { return strings.TrimSpace(u.Go("env", name)) }

func (u user) in(dir string) user      { return user{u.In(dir), u.t, u.top} }
func (u user) with(env ...string) user { return user{u.With(env...), u.t, u.top} }
func (u user) appendTo(name, s string) { u.Write(map[string]string{name: u.Read(name) + s}) }
func (u user) edit(name, from, to string) {
	u.t.Helper()
	wantText(u.t, u.Read(name), from)
	u.Write(map[string]string{name: strings.ReplaceAll(u.Read(name), from, to)})
}

// reinform runs a command that must succeed.
func (u user) reinform(args ...string) string {
	u.t.Helper()
	return u.Run(tool(u.t), args...)
}

// refused runs a command that must fail, say each of want, and change nothing.
func (u user) refused(command string, want ...string) {
	u.t.Helper()
	before := u.snapshot()
	out, err := u.Command(tool(u.t), strings.Fields(command)...).CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); !failed {
		u.t.Fatalf("reinform %s gave %v, want a failure:\n%s", command, err, out)
	}
	wantText(u.t, string(out), want...)
	u.wantUntouched(before)
}

func (u user) wantSwappedBuild() {
	u.t.Helper()
	wantText(u.t, u.Go("run", "-tags=swapped", "."), "[a] reinform true <nil>")
}

func (u user) wantUpstreamBuild() {
	u.t.Helper()
	u.Go("build", "-o", os.DevNull, ".")
	if u.IsSwapped() {
		u.t.Fatal("the module is still swapped")
	}
}

// cycle takes the module through a swap, a build in the folder program, a check,
// a second swap and an undo. It returns what the first swap printed.
func (u user) cycle(program string, flags ...string) string {
	u.t.Helper()
	original := u.snapshot()
	out := u.reinform(append([]string{"swap"}, flags...)...)
	afterSwap := u.snapshot()
	u.in(program).wantSwappedBuild()
	u.reinform("check")
	wantText(u.t, u.reinform("swap"), "up to date")
	u.wantUntouched(afterSwap)
	u.reinform("undo")
	u.wantContents(original)
	return out
}

// entry is the state of a file. A folder has the zero value.
type entry struct {
	hash     [sha256.Size]byte
	mode     fs.FileMode
	modified int64
}

func (u user) snapshot() map[string]entry {
	u.t.Helper()
	entries := map[string]entry{}
	root := os.DirFS(u.top)
	must(u.t, fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			entries[name] = entry{}
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		if d.Type() == fs.ModeSymlink {
			entries[name] = entry{mode: fs.ModeSymlink}
			return nil
		}
		data, err := fs.ReadFile(root, name)
		entries[name] = entry{sha256.Sum256(data), info.Mode(), info.ModTime().UnixNano()}
		return err
	}))
	return entries
}

// changedSince lists what was added, removed or changed, and with times also
// what was merely written again.
func (u user) changedSince(before map[string]entry, times bool) []string {
	u.t.Helper()
	now := u.snapshot()
	all := maps.Clone(before)
	maps.Copy(all, now)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool {
		a, was := before[name]
		b, is := now[name]
		return was == is && a.hash == b.hash && a.mode == b.mode && (!times || a.modified == b.modified)
	})
}

func (u user) wantUntouched(before map[string]entry) {
	u.t.Helper()
	if names := u.changedSince(before, true); len(names) > 0 {
		u.t.Fatalf("%d files were touched: %.300s", len(names), fmt.Sprint(names))
	}
}

func (u user) wantContents(before map[string]entry) {
	u.t.Helper()
	if names := u.changedSince(before, false); len(names) > 0 {
		u.t.Fatalf("%d files differ: %.300s", len(names), fmt.Sprint(names))
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
