package swapped

import (
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Tool returns the path of the reinform binary, installed from this checkout
// once per process. Test processes that run together share the file.
//
// `go test` does not see that a result depends on the tool, so run such tests
// with -count=1.
func Tool(t testing.TB) string {
	t.Helper()
	path, err := installTool()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Checkout returns the folder of the library's module.
func Checkout(t testing.TB) string {
	t.Helper()
	dir, err := findCheckout()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

var findCheckout = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "example.com/reinform").Output()
	if err != nil {
		return "", fmt.Errorf("finding the checkout: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
})

var installTool = sync.OnceValues(func() (string, error) {
	checkout, err := findCheckout()
	if err != nil {
		return "", err
	}
	bin, unlock, err := claim(fmt.Sprintf("bin-%08x", crc32.ChecksumIEEE([]byte(checkout))))
	if err != nil {
		return "", err
	}
	defer unlock()
	cmd := exec.Command("go", "install", "./hack/reinform")
	cmd.Dir, cmd.Env = checkout, append(os.Environ(), "GOBIN="+bin)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing the tool: %w\n%s", err, out)
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(bin, "reinform.exe"), nil
	}
	return filepath.Join(bin, "reinform"), nil
})
