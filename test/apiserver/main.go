// Command apiserver runs a real Kubernetes API server for custom resources, and
// its etcd, on loopback. Tests drive it through package embedded.
//
// The process holds etcd and a temporary folder. It runs the API server as a
// child, so that it can crash and restart it over the same data:
//
//	caller --stdin/stdout--> apiserver (etcd) --stdin/stdout--> apiserver -serve
//
// Once ready it prints a control.Reply that says how to connect. It then reads
// one command per line and answers each with another. Either process ends when
// its standard input closes, so neither outlives its parent.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	child := flag.Bool("serve", false, "be the API server child (internal)")
	flag.Parse()

	// A write to a parent that has died must not end the process before it cleans up.
	signal.Ignore(syscall.SIGPIPE)

	var err error
	if *child {
		err = serve(os.Stdin, os.Stdout)
	} else {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		err = supervise(ctx, os.Stdin, os.Stdout)
		stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "apiserver:", err)
		os.Exit(1)
	}
}
