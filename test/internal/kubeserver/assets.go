package kubeserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	assetsVariable  = "KUBEBUILDER_ASSETS"
	requireVariable = "REINFORM_REQUIRE_SERVERS"
)

// loopbackFlags keep kube-apiserver from looking for, and publishing, an outside address.
var loopbackFlags = []string{
	"--bind-address=127.0.0.1",
	"--advertise-address=127.0.0.1",
	"--endpoint-reconciler-type=none",
}

// binary returns the path of a program in the folder that KUBEBUILDER_ASSETS names.
func binary(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv(assetsVariable)
	if dir == "" {
		const reason = assetsVariable + " is not set; hack/install-servers.sh installs the servers and prints its value"
		if os.Getenv(requireVariable) == "1" {
			t.Fatalf("%s=1, but %s", requireVariable, reason)
		}
		t.Skip(reason)
	}
	path, err := exec.LookPath(filepath.Join(dir, name))
	if err != nil {
		t.Fatalf("%s=%s has no %s: %v", assetsVariable, dir, name, err)
	}
	path, err = filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// EnvtestVariables returns the environment variables under which controller-runtime's envtest
// starts these servers, on loopback only, and never turns to an existing cluster.
func EnvtestVariables(t testing.TB) []string {
	t.Helper()
	quoted := "'" + strings.ReplaceAll(binary(t, "kube-apiserver"), "'", `'\''`) + "'"
	script := "#!/bin/sh\nexec " + quoted + ` "$@" ` + strings.Join(loopbackFlags, " ") + "\n"
	wrapper := filepath.Join(t.TempDir(), "kube-apiserver")
	if err := os.WriteFile(wrapper, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return []string{
		"TEST_ASSET_KUBE_APISERVER=" + wrapper,
		"TEST_ASSET_ETCD=" + binary(t, "etcd"),
		"USE_EXISTING_CLUSTER=false",
	}
}
