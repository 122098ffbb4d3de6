package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"example.com/reinform/test/internal/embedded/control"
)

// supervisor owns etcd and the current API server child.
type supervisor struct {
	store    *store
	settings settings
	child    *exec.Cmd // nil while none runs
}

// supervise serves commands until they or ctx end, then removes all that it made.
func supervise(ctx context.Context, commands io.Reader, out io.Writer) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := make(chan string)
	go func() {
		defer cancel()
		for scanner := bufio.NewScanner(commands); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()

	dir, err := os.MkdirTemp("", "reinform-apiserver-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	store, err := startStore(ctx, filepath.Join(dir, "etcd"))
	if err != nil {
		return err
	}
	defer store.close()

	s := &supervisor{store: store, settings: settings{Etcd: store.url, CertDir: dir, Token: rand.Text()}}
	defer s.kill()

	replies := json.NewEncoder(out)
	for outcome := s.start(ctx); ; {
		if err := replies.Encode(s.reply(outcome)); err != nil {
			return err
		}
		select {
		case command := <-lines:
			outcome = s.obey(ctx, command)
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *supervisor) obey(ctx context.Context, command string) error {
	switch command {
	case control.Compact:
		return s.store.compact(ctx)
	case control.Restart:
		s.kill()
		if _, err := s.store.advance(ctx); err != nil {
			return err
		}
		return s.start(ctx)
	default:
		return fmt.Errorf("unknown command %q: want %s or %s", command, control.Restart, control.Compact)
	}
}

func (s *supervisor) reply(outcome error) control.Reply {
	if outcome != nil {
		return control.Reply{Error: outcome.Error()}
	}
	ca, err := os.ReadFile(filepath.Join(s.settings.CertDir, certName+".crt"))
	if err != nil {
		return s.reply(err)
	}
	return control.Reply{Host: "https://" + s.settings.address(), Token: s.settings.Token, CA: ca}
}

// start runs a child and returns once it has its port, which later children reuse.
func (s *supervisor) start(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.CommandContext(ctx, self, "-serve")
	child.Stderr = os.Stderr
	stdin, err := child.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	s.child = child
	if err := json.NewEncoder(stdin).Encode(s.settings); err != nil {
		return fmt.Errorf("configure the API server: %w", err)
	}
	if _, err := fmt.Fscanln(stdout, &s.settings.Port); err != nil {
		return fmt.Errorf("the API server did not start: %w", err)
	}
	return nil
}

// kill ends the child as a crash would, with no word to its clients.
func (s *supervisor) kill() {
	if s.child != nil {
		_ = s.child.Process.Kill()
		_ = s.child.Wait()
		s.child = nil
	}
}
