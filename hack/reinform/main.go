// Command reinform swaps client-go's tools/cache and tools/pager for reinform's
// in a Go module. See `reinform --help` and docs/swapping.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"example.com/reinform"
	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/swap"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run returns the exit status: 1 for a failure, and 2 for a wrong command line.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		printHelp(stderr)
		return 2
	}
	tool := &swap.Tool{Sources: reinform.Sources, Out: stdout}
	command, err := parse(tool, args[0], args[1:])
	if errors.Is(err, flag.ErrHelp) {
		printHelp(stdout)
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "reinform: %v\nsee `reinform --help`\n", err)
		return 2
	}
	if tool.Dir, err = os.Getwd(); err == nil {
		err = command(ctx)
	}
	if err != nil {
		fmt.Fprintf(stderr, "reinform: %v\n", err)
		return 1
	}
	return 0
}

// parse turns a command line into the work that it asks for.
func parse(tool *swap.Tool, name string, args []string) (func(context.Context) error, error) {
	var options swap.Options
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	takes := func(names ...string) bool { return slices.Contains(names, name) }
	if takes("swap", "compose") {
		flags.StringVar(&options.Dir, "dir", "", "")
		flags.StringVar(&options.Interfaces, "interfaces", "", "")
		flags.StringVar(&options.Decoder, "decoder", "", "")
		flags.BoolFunc("keep-tests", "", func(text string) error {
			keep, err := strconv.ParseBool(text)
			options.KeepTests = &keep
			return err
		})
		flags.BoolVar(&options.DiscardBaseChanges, "discard-base-changes", false, "")
	}
	if takes("swap", "undo") {
		flags.BoolVar(&options.SkipVendor, "skip-vendor", false, "")
	}
	if takes("swap", "check", "audit", "undo") {
		flags.BoolVar(&options.All, "all", false, "")
		flags.Func("except", "", func(dir string) error {
			options.Except = append(options.Except, dir)
			return nil
		})
	}

	var command func(context.Context) error
	switch name {
	case "swap":
		command = func(ctx context.Context) error { return tool.Swap(ctx, options) }
	case "check":
		command = func(ctx context.Context) error { return tool.Check(ctx, options) }
	case "audit":
		flags.StringVar(&options.Database, "db", "", "")
		command = func(ctx context.Context) error { return tool.Audit(ctx, options) }
	case "undo":
		command = func(ctx context.Context) error { return tool.Undo(ctx, options) }
	case "compose":
		flags.StringVar(&options.Base, "base", "", "")
		command = func(ctx context.Context) error { return tool.Compose(ctx, options) }
	case "version", "-version", "--version":
		command = func(context.Context) error { return printVersion(tool.Out) }
	case "help", "-h", "-help", "--help":
		return nil, flag.ErrHelp
	default:
		return nil, fmt.Errorf("unknown command %q", name)
	}

	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("%s takes no argument, but got %q", name, flags.Arg(0))
	}
	if !slices.Contains([]string{"", swap.Auto, compose.Extended, compose.Upstream}, options.Interfaces) {
		return nil, fmt.Errorf("-interfaces is %q, not auto, extended or upstream", options.Interfaces)
	}
	if !slices.Contains([]string{"", compose.Fast, compose.Stock}, options.Decoder) {
		return nil, fmt.Errorf("-decoder is %q, not fast or stock", options.Decoder)
	}
	if len(options.Except) > 0 && !options.All {
		return nil, errors.New("-except needs -all")
	}
	if options.Database != "" && !strings.Contains(options.Database, "://") {
		return nil, fmt.Errorf("-db is %q, not a URL such as https://vuln.go.dev or file:///srv/vulndb", options.Database)
	}
	return command, nil
}
