package decoding

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"example.com/reinform/test/internal/embedded"
	"example.com/reinform/test/internal/kubeserver"
	"example.com/reinform/test/internal/swapped"
)

const controllerRuntime = "sigs.k8s.io/controller-runtime@v0.25.3"

// TestSwapped runs the tests in testdata/user, in a swapped module, against each real server.
func TestSwapped(t *testing.T) {
	// With this module's requirements and the flags of test/suites, little has to be compiled again.
	m := swapped.New(t, "decoding")
	must(t, os.CopyFS(m.Dir, os.DirFS("testdata/user")))
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join("..", name))
		must(t, err)
		m.Write(map[string]string{name: string(content)})
	}
	m.Go("mod", "edit", "-module=example.com/user", "-droprequire=example.com/reinform", "-dropreplace=example.com/reinform", "-require="+controllerRuntime)
	m.Go("list", "-mod=mod", "-deps", "-test", ".")
	m.Swap("-interfaces", "upstream")
	binary := filepath.Join(m.Dir+"-bin", "user") // outlives the module, so it is linked only when stale
	m.Go("test", "-c", "-vet=off", "-ldflags=-s -w", "-o", binary, ".")

	run := func(t *testing.T, config *rest.Config, tests ...string) {
		must(t, rest.LoadTLSFiles(config))
		access, err := json.Marshal(map[string]any{"Host": config.Host, "Token": config.BearerToken, "CA": config.CAData})
		must(t, err)
		output, err := m.Command(binary, "-test.v", "-test.timeout=5m", "-test.run="+strings.Join(tests, "|"), "-server", string(access)).CombinedOutput()
		if t.Logf("%s", output); err != nil {
			t.Fatal(err)
		}
		for _, test := range tests {
			if !strings.Contains(string(output), "--- PASS: "+test+" ") {
				t.Errorf("%s did not run", test)
			}
		}
	}
	t.Run("embedded", func(t *testing.T) { run(t, embedded.StartForTest(t).Config(), "TestCustomResources") })
	t.Run("kube-apiserver", func(t *testing.T) {
		run(t, kubeserver.Start(t, "--disable-admission-plugins=ServiceAccount").Config(), "TestCustomResources", "TestPods", "TestEveryResource")
	})
}
