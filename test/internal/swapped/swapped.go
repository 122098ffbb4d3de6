// Package swapped prepares Go modules for tests and swaps them with the real
// tool, built from this checkout.
//
// A module lives in a folder that is the same from run to run, because without
// -trimpath Go's build cache is keyed by folder, and a client-go takes minutes to compile:
//
//	m := swapped.New(t, "my-test")
//	m.Write(map[string]string{"go.mod": swapped.GoMod("v0.37.4"), "main.go": source})
//	m.Go("mod", "tidy")
//	m.Swap("-interfaces", "upstream")
//	out := m.Go("run", ".")
package swapped

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// Module is a folder that one test has to itself. Its methods end the test on
// an error, unless they return one.
type Module struct {
	// Dir is the folder in which files are written and commands run.
	Dir string
	// Env is added to the environment of each command.
	Env []string

	t testing.TB
}

// New returns the empty folder os.UserCacheDir()/reinform-test/name. It waits
// for any other test or process that is using the name, and holds it until the
// test ends. The files stay afterwards, for a look at a failure.
func New(t testing.TB, name string) *Module {
	t.Helper()
	dir, unlock, err := claim(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(unlock)
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	return &Module{Dir: dir, Env: []string{"GOWORK="}, t: t}
}

// claim locks a name in the tests' cache folder and returns its path.
func claim(name string) (path string, unlock func(), err error) {
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return "", nil, fmt.Errorf("%q is not a name for a folder", name)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(cache, "reinform-test", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", nil, err
	}
	lock := flock.New(path + ".lock")
	return path, func() { _ = lock.Close() }, lock.Lock()
}

// GoMod returns a go.mod that requires a version of client-go, and any other
// modules given as "path version". It needs a `go mod tidy`.
func GoMod(clientGo string, requires ...string) string {
	return fmt.Sprintf("module example.com/user\n\ngo 1.26.0\n\nrequire (\n\t%s\n)\n",
		strings.Join(append([]string{"k8s.io/client-go " + clientGo}, requires...), "\n\t"))
}

// Toolchain returns the environment that a version of client-go needs.
func Toolchain(clientGo string) []string {
	if strings.HasPrefix(clientGo, "v0.38.") {
		return []string{"GOTOOLCHAIN=go1.27.3"}
	}
	return nil
}

// In returns the same module with commands run in another folder of it.
func (m *Module) In(dir string) *Module {
	return &Module{Dir: m.Path(dir), Env: m.Env, t: m.t}
}

// With returns the same module with more in its environment.
func (m *Module) With(env ...string) *Module {
	return &Module{Dir: m.Dir, Env: append(append([]string(nil), m.Env...), env...), t: m.t}
}

// Path returns where a slash-separated name lies.
func (m *Module) Path(name string) string { return filepath.Join(m.Dir, filepath.FromSlash(name)) }

// Write writes files by slash-separated name, making their folders.
func (m *Module) Write(files map[string]string) {
	m.t.Helper()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(m.Path(name)), 0o777); err != nil {
			m.t.Fatal(err)
		}
		if err := os.WriteFile(m.Path(name), []byte(text), 0o666); err != nil {
			m.t.Fatal(err)
		}
	}
}

// Read returns a file's text.
func (m *Module) Read(name string) string {
	m.t.Helper()
	data, err := os.ReadFile(m.Path(name))
	if err != nil {
		m.t.Fatal(err)
	}
	return string(data)
}

// Command prepares a program to run in the module. It is killed when the test ends.
func (m *Module) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), program, args...)
	cmd.Dir = m.Dir
	cmd.Env = append(cmd.Environ(), m.Env...)
	return cmd
}

// Run runs a program that must succeed, and returns its standard output.
func (m *Module) Run(program string, args ...string) string {
	m.t.Helper()
	var stderr bytes.Buffer
	cmd := m.Command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		m.t.Fatalf("%s in %s: %v\n%s%s", cmd, m.Dir, err, out, &stderr)
	}
	return string(out)
}

// Go runs a go command that must succeed, and returns its standard output.
func (m *Module) Go(args ...string) string {
	m.t.Helper()
	return m.Run("go", args...)
}

// Reinform runs the tool, which must succeed, and returns its standard output.
func (m *Module) Reinform(args ...string) string {
	m.t.Helper()
	return m.Run(Tool(m.t), args...)
}

// Swap runs `reinform swap` with flags, confirms that it took effect, and
// returns what the tool printed.
func (m *Module) Swap(flags ...string) string {
	m.t.Helper()
	out := m.Reinform(append([]string{"swap"}, flags...)...)
	if !m.IsSwapped() {
		m.t.Fatalf("after the swap, %s still builds with upstream's tools/cache:\n%s", m.Dir, out)
	}
	return out
}

// IsSwapped asks the go command whose tools/cache the module builds with.
func (m *Module) IsSwapped() bool {
	m.t.Helper()
	imports := m.Go("list", "-f", "{{.Imports}}", "k8s.io/client-go/tools/cache")
	return strings.Contains(imports, "k8s.io/client-go/tools/cache/reflector")
}
