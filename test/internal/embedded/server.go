// Package embedded runs a real API server, with its watch cache, paging and
// streaming lists, for tests that need nothing but Go. The server is the
// apiserver command, in processes of its own on loopback. It serves custom
// resources only, and comes with one: see [Widgets].
package embedded

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"sync"
	"testing"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"example.com/reinform/test/internal/embedded/control"
)

// Server is a running API server. Its methods may be called concurrently.
type Server struct {
	access control.Reply
	http   *http.Client
	client dynamic.Interface
	log    tail
	stop   func() error

	mu       sync.Mutex // held from a command to its reply
	commands io.WriteCloser
	replies  *json.Decoder
}

// Start builds and starts a server, and returns once it serves widgets. ctx
// bounds only that. The server runs until Stop, or until this process ends.
func Start(ctx context.Context) (*Server, error) {
	path, err := Build(ctx)
	if err != nil {
		return nil, err
	}
	s := &Server{}
	cmd := exec.Command(path)
	cmd.Stderr = &s.log
	if s.commands, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.replies = json.NewDecoder(stdout)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.stop = sync.OnceValue(func() error {
		_ = s.commands.Close()
		return s.explain("stop", cmd.Wait())
	})
	if err := s.connect(ctx); err != nil {
		_ = s.Stop()
		return nil, s.explain("start", err)
	}
	return s, nil
}

// StartForTest starts a server that stops when the test ends.
func StartForTest(t testing.TB) *Server {
	t.Helper()
	s, err := Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *Server) connect(ctx context.Context) (err error) {
	if s.access, err = s.await(ctx); err != nil {
		return err
	}
	if s.http, err = rest.HTTPClientFor(s.Config()); err != nil {
		return err
	}
	if s.client, err = dynamic.NewForConfigAndClient(s.Config(), s.http); err != nil {
		return err
	}
	return s.installWidgets(ctx)
}

// Config returns a new client configuration with no rate limit. It stays valid
// across restarts.
func (s *Server) Config() *rest.Config {
	return &rest.Config{
		Host:            s.access.Host,
		BearerToken:     s.access.Token,
		TLSClientConfig: rest.TLSClientConfig{CAData: s.access.CA},
		QPS:             -1,
	}
}

// Client returns a client whose connections Stop closes.
func (s *Server) Client() dynamic.Interface { return s.client }

// Restart kills the API server, starts another on the same port and etcd data,
// and returns once that serves widgets. The revision moves on in between, so a
// watch that resumes gets 410 and its informer relists. If ctx ends first, the
// server stops.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.send(ctx, control.Restart); err != nil {
		return err
	}
	return s.explain("restart", s.awaitWidgets(ctx))
}

// Compact discards etcd's history. The watch cache follows within about 15
// seconds, and only then refuses older continue tokens. If ctx ends first, the
// server stops.
func (s *Server) Compact(ctx context.Context) error {
	return s.send(ctx, control.Compact)
}

// Stop ends the server and returns once its processes and files are gone. Later
// calls return the same result.
func (s *Server) Stop() error {
	if s.http != nil {
		utilnet.CloseIdleConnectionsFor(s.http.Transport)
	}
	return s.stop()
}

func (s *Server) send(ctx context.Context, command string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := fmt.Fprintln(s.commands, command)
	if err == nil {
		_, err = s.await(ctx)
	}
	return s.explain(command, err)
}

// await reads one reply. Ending the server is the only way to give up on it.
func (s *Server) await(ctx context.Context) (control.Reply, error) {
	defer context.AfterFunc(ctx, func() { _ = s.commands.Close() })()
	var reply control.Reply
	err := s.replies.Decode(&reply)
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, errors.Join(err, ctx.Err())
}

func (s *Server) explain(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("API server: %s: %w\nthe end of its log:\n%s", action, err, &s.log)
}
