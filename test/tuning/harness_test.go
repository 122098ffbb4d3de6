package tuning

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"example.com/reinform/test/internal/embedded"
	"example.com/reinform/test/internal/swapped"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// build swaps and builds the controller. With the requirements of the controller-runtime example,
// the two share their compiled packages.
func build(t *testing.T) (binary string) {
	module := swapped.New(t, "tuning")
	must(t, os.CopyFS(module.Dir, os.DirFS("controller")))
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join("../examples/controllerruntime", name))
		must(t, err)
		module.Write(map[string]string{name: string(content)})
	}
	module.Swap()
	binary = filepath.Join(t.TempDir(), "controller.exe")
	module.Go("build", "-ldflags=-s -w", "-o", binary, ".")
	return binary
}

// A process is one run of the controller, seen from outside: through a proxy, and by what it prints.
// It runs until its test ends.
type process struct {
	t *testing.T

	mu       sync.Mutex
	requests map[string][]string // by informer
	printed  map[string][]string // by informer
	logged   []string
}

func startProcess(t *testing.T, binary string, server *embedded.Server, namespace string, env ...string) *process {
	p := &process{t: t, requests: map[string][]string{}, printed: map[string][]string{}}
	cmd := exec.Command(binary, "-host", p.proxy(server.Config()), "-namespace", namespace)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REINFORM_") }), env...)
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	var readers sync.WaitGroup
	readers.Go(func() {
		p.read(stdout, func(line string) {
			informer, text, _ := strings.Cut(line, " ")
			p.printed[informer] = append(p.printed[informer], text)
		})
	})
	readers.Go(func() { p.read(stderr, func(line string) { p.logged = append(p.logged, line) }) })
	t.Cleanup(func() {
		_ = stdin.Close()
		readers.Wait()
		if err := cmd.Wait(); err != nil || t.Failed() {
			t.Errorf("the controller ended with %v, and logged:\n%s", err, strings.Join(p.logged, "\n"))
		}
	})
	return p
}

func (p *process) read(output io.Reader, keep func(line string)) {
	for lines := bufio.NewScanner(output); lines.Scan(); {
		p.mu.Lock()
		keep(lines.Text())
		p.mu.Unlock()
	}
}

// proxy returns the URL of a proxy that notes each request.
func (p *process) proxy(config *rest.Config) string {
	target, err := url.Parse(config.Host)
	must(p.t, err)
	transport, err := rest.TransportFor(config)
	must(p.t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			p.mu.Lock()
			defer p.mu.Unlock()
			p.requests[r.In.UserAgent()] = append(p.requests[r.In.UserAgent()], describeRequest(r.In.URL.Query()))
		},
	})
	p.t.Cleanup(func() {
		proxy.Close()
		utilnet.CloseIdleConnectionsFor(transport)
	})
	return proxy.URL
}

func describeRequest(query url.Values) string {
	switch {
	case query.Get("sendInitialEvents") == "true":
		return "stream"
	case query.Has("watch"):
		return "watch"
	case query.Has("continue"):
		return "next " + query.Get("limit")
	}
	return fmt.Sprintf("list %s at %q", query.Get("limit"), query.Get("resourceVersion"))
}

// await returns all that an informer has noted in notes, once one of them begins with prefix.
func (p *process) await(notes map[string][]string, informer, prefix string) (all []string) {
	p.t.Helper()
	err := wait.PollUntilContextTimeout(p.t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		all = slices.Clone(notes[informer])
		return slices.ContainsFunc(all, func(note string) bool { return strings.HasPrefix(note, prefix) }), nil
	})
	if err != nil {
		p.t.Fatalf("%s has %q, and no %q: %v", informer, all, prefix, err)
	}
	return all
}

// awaitLog returns once a line of the log has all the texts.
func (p *process) awaitLog(texts ...string) {
	p.t.Helper()
	err := wait.PollUntilContextTimeout(p.t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		return slices.ContainsFunc(p.logged, func(line string) bool {
			return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(line, text) })
		}), nil
	})
	if err != nil {
		p.t.Fatalf("no line of the log has %q: %v", texts, err)
	}
}

// expectRequests waits for the last of want, and compares all that were made with it.
func (p *process) expectRequests(informer string, want []string) {
	p.t.Helper()
	expect(p.t, "requests of "+informer, p.await(p.requests, informer, want[len(want)-1]), want)
}

func expect(t *testing.T, what string, got, want []string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
