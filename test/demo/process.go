package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

// patience bounds a wait in which a faulty build could hang.
const patience = 5 * time.Minute

// process is one way to run one of the demo's programs.
type process struct {
	name, explain string
	build         string
	flags, env    []string

	cmd    *exec.Cmd // nil unless running
	stdout *bufio.Reader
	stderr bytes.Buffer
}

func (p *process) heading() (name, explain string) { return p.name, p.explain }

func (p *process) start(ctx context.Context, w *workspace, program string, flags ...string) error {
	flags = slices.Concat([]string{"-kubeconfig", w.kubeconfig()}, flags, p.flags)
	cmd := exec.CommandContext(ctx, w.binary(p.build, program), flags...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), p.env...), &p.stderr
	// Nothing is written to it, but the program ends if this process dies and it closes.
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.stdout = cmd, bufio.NewReader(stdout)
	return nil
}

// awaitLine returns the program's next line. It stops one that stays silent.
func (p *process) awaitLine(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	running := p.cmd.Process
	defer context.AfterFunc(ctx, func() { _ = running.Kill() })()
	line, err := p.stdout.ReadBytes('\n')
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("%s did not finish: %w\n%s", p.name, errors.Join(err, ctx.Err()), &p.stderr)
	}
	return line, nil
}

func (p *process) awaitReport(ctx context.Context, into any) error {
	line, err := p.awaitLine(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(line, into)
}

func (p *process) stop() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
		p.cmd = nil
	}
}
