// Command soak runs informers against a real API server while controllers start
// and stop, objects change and faults strike. It fails if a cache or a handler's
// view differs from the server, or if heap or goroutines have grown.
// docs/soak.md describes it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"example.com/reinform/test/internal/embedded"
)

type options struct {
	duration     time.Duration
	restartEvery time.Duration
	seed         uint64
}

func main() {
	var o options
	flag.DurationVar(&o.duration, "duration", 30*time.Second, "how long to keep up the load")
	flag.DurationVar(&o.restartEvery, "restart-every", 90*time.Second, "time between server restarts; the first comes in the second round")
	flag.Uint64Var(&o.seed, "seed", 1, "seed for the choice of writes, controllers and faults")
	verbose := flag.Bool("v", false, "show the informers' logs")
	flag.Parse()
	if o.duration < 2*roundLength || o.restartEvery <= 0 || flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "soak: -duration must be at least %v and -restart-every positive, and there are no other arguments\n", 2*roundLength)
		os.Exit(2)
	}
	if !*verbose {
		klog.SetLogger(logr.Discard())
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak: FAIL:", err)
		os.Exit(1)
	}
	fmt.Println("PASS")
}

func run(ctx context.Context, o options) (err error) {
	fmt.Println("starting the API server (its first build takes minutes)")
	server, err := embedded.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	return soakAgainst(ctx, server, o)
}
