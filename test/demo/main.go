// Command demo builds two controllers on upstream client-go and on reinform, runs
// them against a real API server on loopback, restarts that server, and prints
// what they measured. In the first scene an unchanged controller caches large
// custom resources. In the second, controllers come and go on one informer. The
// command fails if a build's cache is wrong or reinform breaks a promise, and
// never on a time.
//
//	go run -C test ./demo
//
// With -workflows it runs the first scene alone, at that size.
//
// It leaves behind only build caches: Go's, and the server's binary in the
// user's cache folder.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"example.com/reinform/test/internal/embedded"
)

func main() {
	workflows := flag.Int("workflows", 0, "run only the first scene, with this `number` of workflows")
	flag.Parse()
	if flag.NArg() > 0 || *workflows < 0 {
		fmt.Fprintln(os.Stderr, "demo: takes no arguments but -workflows, with a positive number")
		os.Exit(2)
	}
	scenes := []scene{newWorkflowScene(defaultWorkflows), newTenantScene()}
	if *workflows > 0 {
		scenes = []scene{newWorkflowScene(*workflows)}
	}
	// A closed pipe must not end the process before it cleans up.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, scenes)
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case interrupted:
		fmt.Fprintln(os.Stderr, "demo: interrupted")
		os.Exit(130)
	case err != nil:
		fmt.Fprintln(os.Stderr, "demo: FAIL:", err)
		os.Exit(1)
	}
}

// A scene runs one program in several ways. Its steps leave the programs synced
// and running. All scenes then share one restart of the server, which makes
// every informer relist.
type scene interface {
	steps(*demo) []step
	// afterRestart makes the scene's last changes on the server.
	afterRestart(context.Context, *embedded.Server) error
	// collect waits for the reports of programs that have seen those changes.
	collect(context.Context) error
	print(io.Writer)
	judge() error
	stop()
}

// demo is what the steps hand on to each other.
type demo struct {
	work   *workspace
	server *embedded.Server
	scenes []scene
}

func run(ctx context.Context, scenes []scene) (err error) {
	d := &demo{scenes: scenes}
	if d.work, err = openWorkspace(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.close()) }()

	steps := []step{
		{"Building the API server (about 5 minutes the first time)", func(ctx context.Context) error {
			_, err := embedded.Build(ctx)
			return err
		}},
		{"Building the controllers on upstream client-go", d.work.buildUpstream},
		{"Installing reinform and running `reinform swap`", d.work.swap},
		{"Building the controllers on reinform", d.work.buildSwapped},
		{"Starting the server", d.startServer},
	}
	for _, s := range scenes {
		steps = append(steps, s.steps(d)...)
	}
	if err := runSteps(ctx, os.Stdout, append(steps, step{"Restarting the server, so that each informer relists", d.relist})); err != nil {
		return err
	}
	for _, s := range scenes {
		s.print(os.Stdout)
		err = errors.Join(err, s.judge())
	}
	if err == nil {
		fmt.Println("\nPASS")
	}
	return err
}

func (d *demo) startServer(ctx context.Context) (err error) {
	if d.server, err = embedded.Start(ctx); err != nil {
		return err
	}
	return d.server.WriteKubeconfig(d.work.kubeconfig())
}

func (d *demo) relist(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	if err := d.server.Restart(ctx); err != nil {
		return err
	}
	for _, s := range d.scenes {
		if err := s.afterRestart(ctx, d.server); err != nil {
			return err
		}
	}
	for _, s := range d.scenes {
		if err := s.collect(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) close() (err error) {
	for _, s := range d.scenes {
		s.stop()
	}
	if d.server != nil {
		err = d.server.Stop()
	}
	return errors.Join(err, d.work.close())
}
