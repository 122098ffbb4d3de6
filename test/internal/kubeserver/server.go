// Package kubeserver runs a real kube-apiserver and its etcd on loopback, for one test.
//
// The binaries come from the folder that KUBEBUILDER_ASSETS names. Without that variable the test
// is skipped, or fails if REINFORM_REQUIRE_SERVERS=1.
package kubeserver

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
)

const startTimeout = 3 * time.Minute

// A Server is one kube-apiserver with an etcd of its own. Stop and Resume must not be called
// concurrently.
type Server struct {
	// Version is the release of kube-apiserver.
	Version *version.Version

	dir       string
	path      string
	flags     []string
	port      string
	token     string
	etcd      *process
	apiserver *process
}

// Start returns a ready server that ends with the test. The flags are added to kube-apiserver's.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	s := &Server{path: binary(t, "kube-apiserver"), dir: t.TempDir(), port: freePort(t), token: rand.Text()}
	s.Version = versionOf(t, s.path)
	if err := s.writeCredentials(); err != nil {
		t.Fatal(err)
	}

	clientURL, peerURL := "http://127.0.0.1:"+freePort(t), "http://127.0.0.1:"+freePort(t)
	var err error
	s.etcd, err = startProcess(s.dir, binary(t, "etcd"),
		"--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+clientURL, "--advertise-client-urls="+clientURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL,
		"--initial-cluster=default="+peerURL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Stop()
		s.etcd.kill()
	})

	s.flags = slices.Concat(flags, loopbackFlags, []string{
		"--etcd-servers=" + clientURL,
		"--secure-port=" + s.port,
		"--cert-dir=certs",
		"--token-auth-file=tokens.csv",
		"--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-issuer=https://127.0.0.1",
		"--service-account-key-file=sa.key",
		"--service-account-signing-key-file=sa.key",
	})
	s.Resume(t)
	return s
}

// Config returns a new configuration for an administrator with no rate limit. It stays valid
// across Stop and Resume.
func (s *Server) Config() *rest.Config {
	return &rest.Config{
		Host:            "https://127.0.0.1:" + s.port,
		BearerToken:     s.token,
		TLSClientConfig: rest.TLSClientConfig{CAFile: filepath.Join(s.dir, "certs", "apiserver.crt")},
		QPS:             -1,
	}
}

// Stop kills kube-apiserver. etcd keeps the data.
func (s *Server) Stop() {
	if s.apiserver != nil {
		s.apiserver.kill()
	}
}

// Resume starts a stopped kube-apiserver on the same port, and waits until it is ready.
func (s *Server) Resume(t testing.TB) {
	t.Helper()
	var err error
	if s.apiserver, err = startProcess(s.dir, s.path, s.flags...); err != nil {
		t.Fatal(err)
	}
	var notReady error
	err = wait.PollUntilContextTimeout(t.Context(), 200*time.Millisecond, startTimeout, false, func(ctx context.Context) (bool, error) {
		notReady = s.checkReady(ctx)
		return notReady == nil, errors.Join(s.etcd.exitError(), s.apiserver.exitError())
	})
	if err != nil {
		t.Fatalf("kube-apiserver is not ready: %v\nlast check: %v\n%s", err, notReady, s.apiserver.lastOutput())
	}
}

func (s *Server) checkReady(ctx context.Context) error {
	config := s.Config()
	tlsConfig, err := rest.TLSConfigFor(config) // fails until the server has written its certificate
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, config.Host+"/readyz", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := (&http.Transport{TLSClientConfig: tlsConfig, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("/readyz: %s", response.Status)
	}
	return nil
}

func (s *Server) writeCredentials() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(s.dir, "sa.key"), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}), 0o600),
		os.WriteFile(filepath.Join(s.dir, "tokens.csv"), []byte(s.token+",admin,admin,system:masters\n"), 0o600),
	)
}

func versionOf(t testing.TB, path string) *version.Version {
	t.Helper()
	out, err := exec.Command(path, "--version").Output()
	if err != nil {
		t.Fatalf("%s --version: %v", path, err)
	}
	v, err := version.ParseGeneric(strings.TrimPrefix(strings.TrimSpace(string(out)), "Kubernetes "))
	if err != nil {
		t.Fatalf("%s --version: %v", path, err)
	}
	return v
}

// givenPorts holds each port that freePort has returned: one is unbound while its server starts or
// is stopped, and the system may offer it again.
var givenPorts sync.Map

func freePort(t testing.TB) string {
	t.Helper()
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		listener.Close()
		if _, given := givenPorts.LoadOrStore(port, true); !given {
			return port
		}
	}
}
