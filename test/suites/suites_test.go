package suites

import (
	"bytes"
	"flag"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/reinform/cache"
	"example.com/reinform/test/internal/kubeserver"
	"example.com/reinform/test/internal/swapped"
)

var onUpstream = flag.Bool("upstream", false, "run the suites without the swap")

func TestMain(m *testing.M) {
	// The suites mostly wait. The command line, parsed later, still overrides this.
	if err := flag.Set("test.parallel", strconv.Itoa(len(suites))); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

// TestSuites builds the selected suites one by one, and then runs them side by side.
func TestSuites(t *testing.T) {
	m := newModule(t)
	for _, s := range suites {
		if s.replaced() {
			s.extractInto(t, m)
		}
	}
	m.Go("list", "-mod=mod", "-deps", "-test", "./...") // requires what the extracted tests import
	if !*onUpstream {
		// controller-runtime has an informer of its own, which the scan does not see: nothing here imports it.
		m.Swap("-interfaces", "upstream", "-keep-tests")
	}
	composed := dirOf(m, "-m", clientGo)

	for _, s := range suites {
		t.Run(s.name(), func(t *testing.T) {
			var env []string
			if s.envtest {
				env = kubeserver.EnvtestVariables(t)
			}
			binary, workDir := s.build(t, m)
			if !*onUpstream {
				checkSwapped(t, m, composed, s.target(), binary)
			}
			t.Parallel()
			s.check(t, s.run(t, binary, workDir, env))
		})
	}
}

// newModule returns a module, not yet swapped, that requires every suite's project. It starts from
// the test module's go.mod, so that both compile the same dependencies.
func newModule(t *testing.T) *swapped.Module {
	m := swapped.New(t, "suites")
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		m.Write(map[string]string{name: string(content)})
	}
	m.Go("mod", "edit", "-module=example.com/suites",
		"-droprequire=example.com/reinform", "-dropreplace=example.com/reinform",
		"-require="+controllerRuntime+"@"+controllerRuntimeVersion)
	addTestDependencies := []string{"list", "-mod=mod", "-deps", "-test"}
	for _, s := range suites {
		addTestDependencies = append(addTestDependencies, s.path())
	}
	m.Go(addTestDependencies...)
	return m
}

func (s suite) path() string { return s.module + "/" + s.dir }

func (s suite) replaced() bool { return s.total > 0 }

// target is the package whose tests are built.
func (s suite) target() string {
	if s.replaced() {
		return "./" + s.name()
	}
	return s.path()
}

// name has no slash, so that -run can select it.
func (s suite) name() string {
	project := path.Base(s.module)
	if s.replaced() {
		project = "extracted"
	}
	return project + "." + strings.ReplaceAll(s.dir, "/", ".")
}

func (s suite) extractInto(t *testing.T, m *swapped.Module) {
	total, kept, err := extract(m.Dir, s.path(), m.Path(s.name()))
	if err != nil {
		t.Fatalf("extracting the tests of %s: %v", s.path(), err)
	}
	if kept != s.extracted || total != s.total {
		t.Errorf("%s: extracted %d of %d tests, want %d of %d", s.path(), kept, total, s.extracted, s.total)
	}
}

// build returns the suite's test binary, and the folder to run it in. The test runs the binary
// itself, so no cached result can stand in for a run.
func (s suite) build(t *testing.T, m *swapped.Module) (binary, workDir string) {
	target := s.target()
	binary = filepath.Join(m.Dir+"-bin", s.name()) // outlives the module, so it is linked only when stale
	args := []string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-o", binary}
	if s.replaced() {
		args = append(args, "-race")
	}
	if out, err := m.Command("go", append(args, target)...).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", target, err, out)
	}
	return binary, dirOf(m, target)
}

func dirOf(m *swapped.Module, args ...string) string {
	return strings.TrimSpace(m.Go(append([]string{"list", "-f={{.Dir}}"}, args...)...))
}

// checkSwapped asks where the suite's sources come from, and reads the very binary that is about to run.
func checkSwapped(t *testing.T, m *swapped.Module, composed, target, binary string) {
	if !strings.HasPrefix(composed, m.Dir) || !strings.Contains(dirOf(m, "-deps", "-test", target), composed) {
		t.Fatalf("the swap did not take effect: the tests of %s use no composed client-go", target)
	}
	content, err := os.ReadFile(binary)
	if err != nil {
		t.Fatal(err)
	}
	// Ours makes the profile when it is initialised, so no linker drops that name.
	if bytes.Contains(content, []byte(clientGo+"/tools/cache.init")) && !bytes.Contains(content, []byte(cache.HandlerProfileName)) {
		t.Fatalf("the swap did not take effect: %s holds upstream's tools/cache", binary)
	}
	if bytes.Contains(content, []byte(clientGo+"/rest.(*Request).transformResponse")) && !bytes.Contains(content, []byte("/internal/reinform/decode.Decoder")) {
		t.Fatalf("%s holds a rest without the decoder's patch", binary)
	}
}
