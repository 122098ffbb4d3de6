package differential

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"

	"example.com/reinform/test/differential/internal/subject"
)

// Upstream holds a lock while it waits for handlers to finish, so a handler that removes itself then
// never does. The deadlock cannot be undone, so each implementation runs in a process of its own.
func TestDiffersHandlerCallDuringShutdown(t *testing.T) {
	const variable = "REINFORM_TEST_KIT"
	if kit, isChild := kits[os.Getenv(variable)]; isChild {
		fmt.Print(removeDuringShutdown(newScene(t, kit)))
		os.Exit(0)
	}
	for name, kit := range kits {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
		child.Env = append(os.Environ(), variable+"="+name, "GORACE=atexit_sleep_ms=0")
		output, err := child.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, output)
		}
		outcomes{upstream: "Run is stuck", ours: "Run returned"}.check(t, kit, string(output))
	}
}

func removeDuringShutdown(s *scene) string {
	informer := s.NewShared(s.options)
	entered, proceed, returned := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var registration subject.Registration
	removeSelf := sync.OnceFunc(func() {
		close(entered)
		<-proceed
		if err := informer.RemoveHandler(registration); err != nil {
			s.t.Error(err)
		}
	})
	registration = s.add(informer, onEvent(func(string, any) { removeSelf() }))
	go func() {
		defer close(returned)
		informer.RunWithContext(s.ctx)
	}()
	<-entered
	s.cancel()
	awaitIdle()
	close(proceed)
	awaitIdle()
	select {
	case <-returned:
		return "Run returned"
	default:
		return "Run is stuck"
	}
}

// awaitIdle returns once no other goroutine can run. Unlike synctest.Wait, it counts one that waits
// for a mutex as idle.
func awaitIdle() {
	for {
		runtime.Gosched()
		stacks := allStacks()
		busy := 0
		for _, state := range []string{"[running", "[runnable", "[preempted", "[GC ", "[semacquire"} {
			busy += bytes.Count(stacks, []byte(state))
		}
		if busy == 1 {
			return
		}
	}
}

func allStacks() []byte {
	buffer := make([]byte, 4<<20)
	return buffer[:runtime.Stack(buffer, true)]
}
