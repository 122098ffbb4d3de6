package swap

import (
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// database writes a vulnerability database, and returns its folder. Each
// advisory against client-go is given as its ID and the events of its range.
func database(t *testing.T, advisories ...[2]string) string {
	t.Helper()
	const modified = `"modified": "2026-01-01T00:00:00Z"`
	files := map[string]string{"index/db.json": "{" + modified + "}"}
	var listed []string
	for _, a := range advisories {
		withdrawn := ""
		if strings.HasSuffix(a[0], "WITHDRAWN") {
			withdrawn = `"withdrawn": "2026-01-01T00:00:00Z",`
		}
		listed = append(listed, fmt.Sprintf(`{"id": %q, %s}`, a[0], modified))
		files["ID/"+a[0]+".json"] = fmt.Sprintf(`{"id": %q, %s, %s "aliases": ["CVE-TEST"], "summary": "A made-up fault", "affected": [{
			"package": {"name": "k8s.io/client-go", "ecosystem": "Go"}, "ranges": [{"type": "SEMVER", "events": [%s]}],
			"ecosystem_specific": {"imports": [{"path": "k8s.io/client-go/transport"}]}}]}`, a[0], modified, withdrawn, a[1])
	}
	files["index/modules.json"] = `[{"path": "k8s.io/client-go", "vulns": [` + strings.Join(listed, ",") + `]}]`
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

func fileURL(dir string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") }

func TestAudit(t *testing.T) {
	harmless := [][2]string{
		{"GO-FIXED", `{"introduced": "0"}, {"fixed": "0.37.4"}`},
		{"GO-LATER", `{"introduced": "0.37.5"}`},
		{"GO-BETWEEN", `{"introduced": "0"}, {"fixed": "0.37.2"}, {"introduced": "0.38.0"}, {"fixed": "0.38.1"}`},
		{"GO-WITHDRAWN", `{"introduced": "0"}`},
	}
	clean := database(t, harmless...)
	affected := database(t, append(harmless,
		[2]string{"GO-OPEN", `{"introduced": "0.37.4"}`},
		[2]string{"GO-PATCHED", `{"introduced": "0"}, {"fixed": "0.36.7"}, {"introduced": "0.37.0"}, {"fixed": "0.37.5"}`})...)

	u := newProgram(t, current)
	audit := func(url string, status int, want ...string) string {
		t.Helper()
		cmd := u.Command(tool(t), "audit", "-db", url)
		out, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); (err != nil && !exited) || cmd.ProcessState.ExitCode() != status {
			t.Fatalf("got %v, want status %d:\n%s", err, status, out)
		}
		wantText(t, string(out), want...)
		return string(out)
	}
	audit(fileURL(clean), 1, "is not swapped")
	audit(clean, 2, "not a URL")
	u.reinform("swap")
	audit(fileURL(clean), 0, "no advisory against k8s.io/client-go@"+current)
	out := audit(fileURL(affected), 1, "GO-OPEN (CVE-TEST): A made-up fault", "no version yet", "GO-PATCHED", "fixed in v0.37.5", "k8s.io/client-go/transport")
	if strings.Count(out, "GO-") != 2 {
		t.Errorf("more than two advisories are named:\n%s", out)
	}

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, err := os.ReadFile(filepath.Join(affected, strings.TrimSuffix(r.URL.Path, ".gz")))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		zipped := gzip.NewWriter(w)
		_, _ = zipped.Write(data)
		_ = zipped.Close()
	}))
	defer server.Close()
	audit(server.URL, 1, "GO-OPEN")
	must(t, os.Remove(filepath.Join(affected, "ID", "GO-OPEN.json")))
	for _, unreadable := range []string{server.URL, server.URL + "/elsewhere", fileURL(t.TempDir()), fileURL(u.Path("missing"))} {
		audit(unreadable, 1, "cannot read the vulnerability database")
	}

	u.reinform("undo")
	u.copyUpstream(current, "fork")
	u.appendTo("go.mod", "\nreplace k8s.io/client-go => ./fork\n")
	u.reinform("swap")
	audit(fileURL(database(t, [2]string{"GO-OPEN", `{"introduced": "0.37.4"}`})), 1, "taken to be a fork of k8s.io/client-go@"+current, "GO-OPEN")
}

// The go command takes a vendor folder for current as long as the directive names the same folder.
func TestAuditRefusesAStaleVendorFolder(t *testing.T) {
	u := newProgram(t, current)
	u.copyUpstream(current, "fork")
	u.appendTo("go.mod", "\nreplace k8s.io/client-go => ./fork\n")
	u.Go("mod", "vendor")
	u.reinform("swap")
	clean := fileURL(database(t))
	u.reinform("audit", "-db", clean)

	u.appendTo("fork/rest/warnings.go", "\n// a security fix\n")
	u.reinform("swap", "-skip-vendor")
	out, err := u.Command(tool(t), "audit", "-db", clean).CombinedOutput()
	if err == nil {
		t.Errorf("the audit passed, though the build has the old code:\n%s", out)
	}
	wantText(t, string(out), "vendor differs", "rest/warnings.go")
}
