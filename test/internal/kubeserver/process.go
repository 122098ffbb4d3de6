package kubeserver

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A process is a running server whose output goes to a file.
type process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

func startProcess(dir, path string, args ...string) (*process, error) {
	log, err := os.CreateTemp(dir, filepath.Base(path)+"-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	endWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, logPath: log.Name(), exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // exitError reports it
	}()
	return p, nil
}

// kill ends the process as a crash would, and waits for it. A graceful kube-apiserver would wait
// a minute for its watches.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// exitError returns nil while the process runs.
func (p *process) exitError() error {
	select {
	case <-p.exited:
		return fmt.Errorf("%s ended (%v):\n%s", p.cmd.Path, p.cmd.ProcessState, p.lastOutput())
	default:
		return nil
	}
}

func (p *process) lastOutput() []byte {
	log, err := os.ReadFile(p.logPath)
	if err != nil {
		return []byte(err.Error())
	}
	return bytes.TrimSpace(log[max(0, len(log)-4096):])
}
