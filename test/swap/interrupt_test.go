//go:build unix

package swap

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// interrupt runs a command and signals it once a path exists. It reports
// whether the signal came before the command had finished.
func (u user) interrupt(signal syscall.Signal, path string, args ...string) bool {
	u.t.Helper()
	cmd := u.Command(tool(u.t), args...)
	must(u.t, cmd.Start())
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for poll := time.Tick(time.Millisecond); ; {
		select {
		case err := <-done:
			must(u.t, err)
			return false
		case <-poll:
			if _, err := os.Stat(u.Path(path)); err == nil {
				_ = cmd.Process.Signal(signal)
				return <-done != nil
			}
		}
	}
}

func TestInterruptedCommandsLeaveTheModuleBuilding(t *testing.T) {
	const staging = "third_party/.client-go.reinform-new"
	u := newProgram(t, current)
	builds := func() { u.Go("build", "-o", os.DevNull, ".") }
	original := u.snapshot()

	if !u.interrupt(syscall.SIGINT, staging, "swap") {
		t.Fatal("the swap was not interrupted")
	}
	u.wantUntouched(original)

	if !u.interrupt(syscall.SIGKILL, staging, "swap") {
		t.Fatal("the swap was not killed")
	}
	u.wantUpstreamBuild()
	u.interrupt(syscall.SIGKILL, copyDir, "swap")
	builds()

	u.reinform("swap")
	if !u.interrupt(syscall.SIGKILL, staging, "swap", "-interfaces", "upstream") {
		t.Fatal("the second swap was not killed")
	}
	u.wantSwappedBuild()
	u.reinform("check")

	u.reinform("swap")
	u.interrupt(syscall.SIGKILL, staging, "undo")
	u.wantUpstreamBuild()
	u.reinform("undo")
	u.wantContents(original)

	u.Go("mod", "vendor")
	original = u.snapshot()
	u.interrupt(syscall.SIGKILL, ".vendor.reinform-new", "swap")
	builds()
	u.cycleFrom(original)
}

// cycleFrom shows that whole commands clear what interrupted ones left.
func (u user) cycleFrom(original map[string]entry) {
	u.t.Helper()
	u.reinform("swap")
	u.reinform("check")
	u.reinform("undo")
	u.wantContents(original)
}

func TestComposesAtOnceTakeTurns(t *testing.T) {
	u := newUser(t, "user")
	start := func() (*os.Process, chan error) {
		cmd, done := u.Command(tool(t), "compose", "-base", current), make(chan error, 1)
		must(t, cmd.Start())
		go func() { done <- cmd.Wait() }()
		return cmd.Process, done
	}
	// The first run is held in the middle of writing, while the second has its chance.
	first, firstDone := start()
	for poll := time.Tick(time.Millisecond); len(firstDone) == 0 && !u.exists("third_party/.client-go.reinform-new/kubernetes/typed/core"); {
		<-poll
	}
	_ = first.Signal(syscall.SIGSTOP)
	_, secondDone := start()
	select {
	case err := <-secondDone:
		secondDone <- err
	case <-time.After(2 * time.Second):
	}
	_ = first.Signal(syscall.SIGCONT)
	must(t, <-firstDone)
	must(t, <-secondDone)

	whole := u.snapshot()
	u.reinform("compose", "-base", current)
	u.wantUntouched(whole)
}

func TestSwapsAtOnceTakeTurns(t *testing.T) {
	u := newProgram(t, current)
	original := u.snapshot()
	var running []*exec.Cmd
	for _, set := range []string{"extended", "upstream", "auto"} {
		cmd := u.Command(tool(t), "swap", "-interfaces", set)
		must(t, cmd.Start())
		running = append(running, cmd)
	}
	for _, cmd := range running {
		must(t, cmd.Wait())
	}
	u.reinform("check")
	u.reinform("undo")
	u.wantContents(original)
}
