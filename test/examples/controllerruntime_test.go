package examples

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/reinform/test/internal/embedded"
	"example.com/reinform/test/internal/swapped"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestControllerRuntime(t *testing.T) {
	module := swapped.New(t, "example-controllerruntime")
	if err := os.CopyFS(module.Dir, os.DirFS("controllerruntime")); err != nil {
		t.Fatal(err)
	}
	module.Swap()
	// Built apart from its run, so that no server waits on a cold build.
	binary := filepath.Join(t.TempDir(), "manager.test")
	module.Go("test", "-c", "-vet=off", "-ldflags=-s -w", fmt.Sprint("-race=", underRace()), "-o", binary, ".")

	server := embedded.StartForTest(t)
	err := server.Load(t.Context(), 250, func(i int) *unstructured.Unstructured {
		return embedded.NewWidget("default", fmt.Sprint("widget-", i), 100)
	})
	if err != nil {
		t.Fatal(err)
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	if err := server.WriteKubeconfig(kubeconfig); err != nil {
		t.Fatal(err)
	}
	output := module.Run(binary, "-test.v", "-test.timeout=5m", "-test-server", kubeconfig)
	t.Log(output)
	if !strings.Contains(output, "--- PASS") {
		t.Error("no test ran")
	}
}

func TestDocsShowTheAlertRules(t *testing.T) {
	rules, err := os.ReadFile("controllerruntime/alerts.yaml")
	if err != nil {
		t.Fatal(err)
	}
	docs, err := os.ReadFile("../../docs/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(docs), "```yaml\n"+string(rules)+"```") {
		t.Error("the rules in docs/monitoring.md are not those of alerts.yaml")
	}
}

func TestAlertRulesFire(t *testing.T) {
	promtool, err := exec.LookPath("promtool")
	if err != nil {
		t.Skip("promtool, which comes with Prometheus, is not on the PATH")
	}
	if output, err := exec.CommandContext(t.Context(), promtool, "test", "rules", "controllerruntime/alerts_test.yaml").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func underRace() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
