// Command demo builds one controller on upstream client-go and on reinform, runs
// both against a real API server on loopback, and prints what they measured. It
// fails if the reinform build leaves a goroutine, calls a stopped handler, gets a
// reply above its page size or ends with a cache unlike the server's.
//
//	go run -C test ./demo
//
// It leaves behind only build caches: Go's, and the server's binary in the
// user's cache folder.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"example.com/reinform/test/internal/embedded"
)

const (
	tenants          = 1000
	widgetsPerTenant = 2
	widgetBytes      = 2 << 10
	pageSize         = 250
)

func main() {
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "demo: takes no arguments")
		os.Exit(2)
	}
	// A closed pipe must not end the process before it cleans up.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx)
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

// demo is what the steps hand on to each other.
type demo struct {
	work     *workspace
	server   *embedded.Server
	builds   []*build
	onServer map[string]string // resourceVersion by key, at the end
}

func run(ctx context.Context) (err error) {
	d := &demo{builds: newBuilds()}
	if d.work, err = openWorkspace(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.close()) }()

	err = runSteps(ctx, os.Stdout, []step{
		{"Building the API server (about 5 minutes the first time)", func(ctx context.Context) error {
			_, err := embedded.Build(ctx)
			return err
		}},
		{"Building the controller on upstream client-go", d.work.buildUpstream},
		{"Installing reinform and running `reinform swap`", d.work.swap},
		{"Building the controller on reinform", d.work.buildSwapped},
		{fmt.Sprintf("Starting the server and creating %d widgets", tenants*widgetsPerTenant), d.startServer},
		{fmt.Sprintf("Starting and stopping %d controllers in each build", tenants), d.runControllers},
		{"Restarting the server, so that each informer relists", d.relist},
	})
	if err != nil {
		return err
	}
	printResults(os.Stdout, d.builds, d.onServer)
	if err := judge(d.builds, d.onServer); err != nil {
		return err
	}
	fmt.Println("\nPASS")
	return nil
}

func (d *demo) close() (err error) {
	for _, b := range d.builds {
		b.stop()
	}
	if d.server != nil {
		err = d.server.Stop()
	}
	return errors.Join(err, d.work.close())
}
