package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"

	"example.com/reinform/test/demo/controller/report"
)

// build is one way to run the controller: a column of the table.
type build struct {
	name    string
	explain string
	binary  string
	flags   []string
	report  report.Report

	cmd    *exec.Cmd // nil unless running
	stdout *bufio.Reader
	stderr bytes.Buffer
}

func newBuilds() []*build {
	return []*build{
		{
			name: "upstream", binary: upstreamBinary,
			explain: "AddEventHandler, and nothing removes the handler (as with controller-runtime's source.Kind)",
		},
		{
			name: "upstream+remove", binary: upstreamBinary, flags: []string{"-remove-by-hand"},
			explain: "the same, with a hand-written goroutine that calls RemoveEventHandler when the context ends",
		},
		{
			name: "reinform", binary: swappedBinary, flags: []string{fmt.Sprint("-page-size=", pageSize)},
			explain: fmt.Sprintf("AddContextEventHandlerWithOptions, and PagePolicy{Size: %d}", pageSize),
		},
	}
}

func (b *build) start(ctx context.Context, w *workspace, flags ...string) error {
	cmd := exec.CommandContext(ctx, w.binary(b.binary), append(flags, b.flags...)...)
	cmd.Stderr = &b.stderr
	// Nothing is written to it, but the controller ends if this process dies and it closes.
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
	b.cmd, b.stdout = cmd, bufio.NewReader(stdout)
	return nil
}

// awaitLine returns the controller's next line. It stops one that is still
// silent when ctx ends.
func (b *build) awaitLine(ctx context.Context) ([]byte, error) {
	process := b.cmd.Process
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })()
	line, err := b.stdout.ReadBytes('\n')
	if err != nil {
		b.stop()
		return nil, fmt.Errorf("%s did not finish: %w\n%s", b.name, errors.Join(err, ctx.Err()), &b.stderr)
	}
	return line, nil
}

func (b *build) awaitReport(ctx context.Context) error {
	line, err := b.awaitLine(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(line, &b.report)
}

func (b *build) stop() {
	if b.cmd != nil {
		_ = b.cmd.Process.Kill()
		_ = b.cmd.Wait()
		b.cmd = nil
	}
}
